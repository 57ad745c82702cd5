/* Where a slot's tile is to be had, in the cache of downloads and on the servers. Nothing here reads a file.
 *
 * Beside a service's tiles, the cache has checked/SHA256 for each file whose pixels were seen to decode, and
 * replaced/ for what had to make way. No tile in it is deleted, and any number of processes may share it. */
#pragma once

#include "imagery/convert.h"
#include "imagery/slots.h"

typedef enum
{
  FILL_ANY_VERSION = 1 << 0, /* a sound file in the cache will do, even if it is not the recorded one */
  FILL_RECHECK = 1 << 1,     /* ask the server again for a tile that it did not have */
} FillFlags;

gboolean slot_needs_download (const SlotPlan *plan, const Slot *slot, FillFlags flags);

/* The rest is for a slot that has a service or a year. */

Order slot_order (const Slot *slot);

/* The address and its mirrors, with {key} not filled in. None for a piece of a remote raster. */
GStrv slot_urls (const Slot *slot);

/* What a Metalink file would call the download, or NULL. */
char *slot_server_name (const Slot *slot);

/* Where a download is kept. */
char *slot_cache_path (const SlotPlan *plan, const Slot *slot);

/* The files that may be the tile, best first. Tiles fetched by hand may lie at the top of the cache. */
GStrv slot_list_candidates (const SlotPlan *plan, const Slot *slot);

/* A zip that was fetched by hand, or NULL. */
char *slot_find_zip (const SlotPlan *plan, const Slot *slot);

/* The recorded content, or NULL. */
const Sha256 *slot_wanted_content (const Slot *slot);

gboolean slot_is_known_absent (const Slot *slot, FillFlags flags);
