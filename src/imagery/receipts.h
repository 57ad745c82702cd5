/* What shards leave for the next build: in SHARDS_FOLDER, a folder for each run, with its crops and a receipt.
 *
 * A receipt names the libraries that made the crops, and then has a line for each crop: its fingerprint, its SHA-256
 * and its file. Nothing in it is trusted or needs to be durable. A crop is taken only if it is wanted under that
 * fingerprint and has that hash, and is cut anew otherwise. */
#pragma once

#include "base/context.h"
#include "imagery/cutter.h"

#define SHARDS_FOLDER HIDDEN_FOLDER "/shards"

typedef struct Receipt Receipt;

/* Makes a new folder whose name starts with `label`, and keeps it from being cleared while the receipt is open. */
Receipt *receipt_new (const Manifest *manifest, const char *label, GError **error);
void receipt_free (Receipt *receipt);

Spool *receipt_spool (const Receipt *receipt);
gboolean receipt_add (Receipt *receipt, const Cut *cut, GError **error);

/* The crops of all receipts. */
typedef struct Offers Offers;

Offers *offers_load (const Manifest *manifest, const Context *context);
void offers_free (Offers *offers);

/* Tells a cut of the file that a shard made for it, if there is one. */
void offers_match (const Offers *offers, Cut *cut);

/* Removes the folders of the shards that have ended. */
gboolean receipts_clear (const Manifest *manifest, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Receipt, receipt_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Offers, offers_free)
