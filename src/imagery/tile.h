/* Finding the tiles under a crop, and opening them. */
#pragma once

#include "base/gdal.h"
#include "manifest/settings.h"
#include "manifest/tiles.h"

/* Any thread may call this; the dataset then serves one thread. It has a geotransform and a coordinate system, and
 * may reach beyond the tile's bounds. A downloaded tile is opened as GeoTIFF or JPEG 2000 only, and without the files
 * beside it. */
GDALDatasetH tile_open (const Tile *tile, GError **error);

/* Adds all that decides which pixels the tile gives, and nothing that depends on where its file lies. */
void tile_add_to_digest (const Tile *tile, Digest *digest);

/* The ground that a scene's crop shows. */
Bounds crop_bounds (const Scene *scene, const Settings *settings);

/* Tiles, indexed by place. Several threads may search it at once. */
typedef struct TileSet TileSet;

TileSet *tile_set_new (void);
void tile_set_free (TileSet *set);

/* Takes the tile over. It stays at its address as long as the set lives. */
void tile_set_add (TileSet *set, Tile *tile);

/* The tiles in use, as `fetch` last recorded them. */
TileSet *tile_set_load (Manifest *manifest, GError **error);

/* The const Tile * that have pixels for an area. Where they overlap, the earlier one counts. */
GPtrArray *tile_set_under (const TileSet *set, Bounds area);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (TileSet, tile_set_free)
