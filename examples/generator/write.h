/* The sample's files. Any thread may write a drive or a tile. */
#pragma once

#include "plan.h"

/* The drive's sweeps, pictures and calibration, in `folder`, as a folder or an archive of the drive's name. */
gboolean drive_write_frames (const World *world, const Drive *drive, const char *folder, GError **error);

/* Its pose log, in `folder`, as CSV. */
gboolean drive_write_log (const World *world, const Drive *drive, const char *folder, GError **error);

/* Its rows of a table of scene_id and terrain. */
void drive_append_terrain (const Drive *drive, GString *table);

enum
{
  TILE_BLOCKS = 20 /* each way */
};

/* A square kilometre of the orthophoto. Only the blocks that a crop can reach are painted, and take room. */
typedef struct
{
  int x_km, y_km;
  gboolean further; /* only the further drive needs it */
  guint8 wanted[TILE_BLOCKS][TILE_BLOCKS];
} Tile;

/* An array of the Tile under these drives. */
GArray *tiles_under (const World *world, const GArray *drives);

gboolean tile_write (const World *world, const Tile *tile, const char *folder, GError **error);
