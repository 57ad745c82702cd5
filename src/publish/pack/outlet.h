/* The folder that is packed into. An index in it says which files are gooseprep's, and what each was made from, so
 * that no other file is overwritten or removed, and a stop at any moment does no harm. */
#pragma once

#include "base/spool.h"

typedef struct Outlet Outlet;

/* Claims `paths` for this run, and removes the files of earlier runs that are not among them. Fails if a file other
 * than a shard was edited since. */
Outlet *outlet_open (const char *folder, const GPtrArray *paths, GError **error);
void outlet_close (Outlet *outlet);

/* Any thread may call these three. */
Spool *outlet_spool (Outlet *outlet);

/* Whether the file was made from `fingerprint` and still has its bytes. If so, fills in its size and hash. */
gboolean outlet_has (Outlet *outlet, const char *path, const Sha256 *fingerprint, Spooled *content);

gboolean outlet_put (Outlet *outlet, const char *path, const Sha256 *fingerprint, const Spooled *content,
                     GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Outlet, outlet_close)
