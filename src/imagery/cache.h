/* Filling a slot: from the source's own file, from the cache of downloads, or from the server.
 *
 * Beside a service's tiles, the cache has checked/SHA256 for each file whose pixels were seen to decode, and
 * replaced/ for what had to make way. Nothing in it is deleted, and any number of processes may share it. */
#pragma once

#include "imagery/slots.h"

/* What one thread needs for filling slots. */
typedef struct Courier Courier;

/* `listed` is from metalink_read, or NULL. */
Courier *courier_new (const SlotPlan *plan, GHashTable *listed, const gint *cancelled);
void courier_free (Courier *courier);

typedef enum
{
  FILL_ANY_VERSION = 1 << 0, /* a sound file in the cache will do, even if it is not the recorded one */
  FILL_RECHECK = 1 << 1,     /* ask the server again for a tile that it did not have */
} FillFlags;

/* Leaves the slot's tile absent, or hashed and described. It is the recorded version if that is to be had. */
gboolean courier_fill (Courier *courier, Slot *slot, FillFlags flags, GError **error);

/* Whether filling the slot will take a download, as far as can be told without reading a file. */
gboolean slot_needs_download (const SlotPlan *plan, const Slot *slot, FillFlags flags);

/* The first address of a slot's tile, with its {key} not filled in. NULL for a piece of a remote raster. */
char *slot_url (const Slot *slot);

/* Where a download of the slot's tile is kept. */
char *slot_cache_path (const SlotPlan *plan, const Slot *slot);
