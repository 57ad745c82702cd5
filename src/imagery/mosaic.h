/* The tiles as one picture on the crops' grid, for any number of threads, in bounded memory.
 *
 * Tiles on that grid are copied, and others are warped in fixed blocks. So a pixel is the same whichever crop, thread
 * or process asks for it. Column x lies at easting x * gsd, and row y at northing -y * gsd. */
#pragma once

#include "imagery/patch.h"
#include "imagery/tile.h"

typedef struct Mosaic Mosaic;

/* Its pixels are RGB, unless `in_ycbcr`. */
Mosaic *mosaic_new (const char *crs_wkt, double gsd_m, gint64 crop_size_px, gboolean in_ycbcr, guint threads);
void mosaic_free (Mosaic *mosaic);

/* Fills `patch` from `tiles`, the const Tile * under it. Each pixel comes from the first that has imagery for it. */
gboolean mosaic_read (Mosaic *mosaic, const GPtrArray *tiles, const Patch *patch, GError **error);

/* How many blocks were decoded or warped. */
gsize mosaic_blocks_made (Mosaic *mosaic);
