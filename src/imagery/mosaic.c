#include "imagery/mosaic.h"

#include "imagery/layer.h"

enum
{
  CACHED_CROPS = 32, /* enough that about one block in fifteen is decoded twice */
  MIN_CACHE_BYTES = 96 << 20,
  MAX_CACHE_BYTES = 160 << 20,
  GDAL_CACHE_BYTES = 96 << 20, /* for files that we cannot read block by block, such as a VRT's members */
  WARP_BLOCK_PX = 256,
};

/* Further from the origin than any map reaches, and a multiple of WARP_BLOCK_PX. */
static const gint64 WORLD_RADIUS_PX = (gint64)1 << 50;

struct Mosaic
{
  double gsd_m;
  gboolean in_ycbcr;
  BlockCache *cache;
  LayerStore *store;
  Warper *warper;
};

Mosaic *
mosaic_new (const char *crs_wkt, double gsd_m, gint64 crop_size_px, gboolean in_ycbcr, guint threads)
{
  gdal_prepare ();
  GDALSetCacheMax64 (GDAL_CACHE_BYTES);
  gint64 cache_bytes = (CACHED_CROPS + threads) * crop_size_px * crop_size_px * IMAGE_RGB;
  BlockCache *cache = block_cache_new ((gsize)CLAMP (cache_bytes, MIN_CACHE_BYTES, MAX_CACHE_BYTES));
  Mosaic mosaic
      = { gsd_m, in_ycbcr, cache, layer_store_new (cache, gsd_m, in_ycbcr, threads), warper_new (crs_wkt, gsd_m) };
  return g_memdup2 (&mosaic, sizeof mosaic);
}

void
mosaic_free (Mosaic *mosaic)
{
  warper_free (mosaic->warper);
  layer_store_free (mosaic->store);
  block_cache_free (mosaic->cache);
  g_free (mosaic);
}

gsize
mosaic_blocks_made (Mosaic *mosaic)
{
  return block_cache_made (mosaic->cache);
}

/* Layers, in the order in which they count. */
typedef struct
{
  Layer **layers;
  guint count;
} Stack;

static gboolean
read_stack (const Patch *patch, gpointer data, GError **error)
{
  const Stack *stack = data;
  if (stack->count == 1 && layer_holds (stack->layers[0], patch->rect))
    return layer_read (stack->layers[0], patch, error);
  patch_set_cover (patch, COVER_NO_TILE);
  for (guint i = 0; i < stack->count; i++)
    if (!layer_paint (stack->layers[i], patch, error))
      return FALSE;
  return TRUE;
}

typedef struct
{
  Mosaic *mosaic;
  const GPtrArray *tiles;
  Layer **layers; /* one for each tile */
} Request;

static GPtrArray *
layers_reaching (const Request *request, Rect rect)
{
  double gsd_m = request->mosaic->gsd_m;
  Bounds area = { (double)rect.x * gsd_m, (double)-(rect.y + rect.height) * gsd_m,
                  (double)(rect.x + rect.width) * gsd_m, (double)-rect.y * gsd_m };
  GPtrArray *layers = g_ptr_array_new ();
  for (guint i = 0; i < request->tiles->len; i++)
    {
      const Tile *tile = request->tiles->pdata[i];
      const Grid *grid = layer_grid (request->layers[i]);
      double margin_m = grid ? MAX (tile->margin_m, WARP_REACH_PX * grid->pixel_m) : 0;
      if (tile->bounds.west - margin_m < area.east && tile->bounds.east + margin_m > area.west
          && tile->bounds.south - margin_m < area.north && tile->bounds.north + margin_m > area.south
          && !g_ptr_array_find (layers, request->layers[i], NULL))
        g_ptr_array_add (layers, request->layers[i]);
    }
  return layers;
}

/* A block may reach into a tile that one crop has and another has not, so it is known by its tiles too. */
static gconstpointer
warped_block_owner (Rect block, gpointer request)
{
  g_autoptr (GPtrArray) layers = layers_reaching (request, block);
  g_autoptr (GString) names = g_string_new ("layers");
  for (guint i = 0; i < layers->len; i++)
    g_string_append_printf (names, " %p", layers->pdata[i]);
  return g_intern_string (names->str);
}

static gboolean
share_grid (const Layer *a, const Layer *b)
{
  const Grid *first = layer_grid (a), *second = layer_grid (b);
  return first && second ? grid_equal (first, second) : first == second;
}

static gboolean
make_warped_block (const Patch *block, gpointer data, GError **error)
{
  const Request *request = data;
  g_autoptr (GPtrArray) layers = layers_reaching (request, block->rect);
  g_auto (Patch) offer = patch_new (block->rect);
  patch_set_cover (block, COVER_NO_TILE);
  for (guint done = 0; done < layers->len && !patch_is_whole (block);)
    {
      Stack stack = { (Layer **)layers->pdata + done, 1 };
      while (done + stack.count < layers->len && share_grid (stack.layers[0], stack.layers[stack.count]))
        stack.count++;
      done += stack.count;

      WarpSource source = { layer_grid (stack.layers[0]), read_stack, &stack };
      if (!(source.grid ? warp (request->mosaic->warper, &source, &offer, error) : read_stack (&offer, &stack, error)))
        return FALSE;
      if (source.grid && request->mosaic->in_ycbcr)
        planes_convert_to_ycbcr (&offer.pixels);
      patch_fill_gaps (block, &offer);
    }
  return TRUE;
}

gboolean
mosaic_read (Mosaic *mosaic, const GPtrArray *tiles, const Patch *patch, GError **error)
{
  g_autofree Layer **layers = g_new (Layer *, tiles->len);
  gboolean all_on_grid = TRUE;
  for (guint i = 0; i < tiles->len; i++)
    {
      layers[i] = layer_store_get (mosaic->store, tiles->pdata[i], error);
      if (!layers[i])
        return FALSE;
      all_on_grid &= !layer_grid (layers[i]);
    }
  if (all_on_grid)
    return read_stack (patch, &(Stack){ layers, tiles->len }, error);

  const BlockSource warped
      = { .extent = { -WORLD_RADIUS_PX, -WORLD_RADIUS_PX, 2 * WORLD_RADIUS_PX, 2 * WORLD_RADIUS_PX },
          .block_width = WARP_BLOCK_PX,
          .block_height = WARP_BLOCK_PX,
          .owner = warped_block_owner,
          .make = make_warped_block,
          .data = &(Request){ mosaic, tiles, layers } };
  return block_cache_read (mosaic->cache, &warped, patch, error);
}
