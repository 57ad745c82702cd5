/* Reading a tile's pixels on its own grid, from any number of threads. */
#pragma once

#include "imagery/blocks.h"
#include "imagery/tile.h"
#include "imagery/warp.h"

/* The layers, and the few of their files that are open. */
typedef struct LayerStore LayerStore;
typedef struct Layer Layer;

/* With `in_ycbcr`, the layers on the crops' grid give YCbCr. All others give RGB. */
LayerStore *layer_store_new (BlockCache *cache, double gsd_m, gboolean in_ycbcr, guint threads);
void layer_store_free (LayerStore *store);

/* Opens the tile when it is first asked for. The layer lasts as long as the store, and does not need the tile to. */
Layer *layer_store_get (LayerStore *store, const Tile *tile, GError **error);

/* NULL for a layer on the crops' grid. */
const Grid *layer_grid (const Layer *layer);

/* Gives `patch` the layer's imagery wherever it has none yet. */
gboolean layer_paint (Layer *layer, const Patch *patch, GError **error);

/* The same, more quickly, for a patch that the layer holds whole and that need not be initialised. */
gboolean layer_holds (const Layer *layer, Rect rect);
gboolean layer_read (Layer *layer, const Patch *patch, GError **error);
