#include "imagery/fill.h"

enum
{
  TOLERANCE = 1,      /* of black and white: the last bit, which a JPEG may change in a flat colour */
  ROOF_SIDE_M = 50,   /* of the largest square that may be all glare or shadow */
  MIN_SIDE_PX = 64,   /* bounds for that side in coarse imagery, */
  MAX_SIDE_PX = 1024, /* and in fine */
  SPECK_PX = 64,      /* a smaller area is chance, even in a corner or of the nodata colour */
  SEED_STEP_PX = 16,
  CELL_PX = 32,
};

typedef struct
{
  gint64 x, y;
} Point;

/* A piece of the raster beyond the patch. */
typedef struct
{
  gint64 key;
  Patch patch;
  guint8 seen[CELL_PX][CELL_PX];
} Cell;

typedef struct
{
  const FillRaster *raster;
  const Patch *patch;
  gint64 side_px;
  guint8 *seen; /* for each pixel of the patch; NULL until a search starts */

  /* The area that is being followed. */
  Cover kind;
  GArray *points;
  GHashTable *cells;
  gint64 edge_px;
  gboolean in_corner, is_fill;
} Search;

void
fill_note_colours (const Patch *patch, const guint8 *nodata)
{
  const guint8 *colour = nodata ? nodata : (const guint8[IMAGE_RGB]){ 0 };
  guint8 nodata_red = colour[0], nodata_green = colour[1], nodata_blue = colour[2];
  guint8 if_nodata = nodata ? COVER_LIKE_NODATA : COVER_LIKE_BLACK_FILL;
  gsize width = patch->pixels.width;
  for (gsize y = 0; y < patch->pixels.height; y++)
    {
      const guint8 *reds = planes_row (&patch->pixels, 0, y), *greens = planes_row (&patch->pixels, 1, y),
                   *blues = planes_row (&patch->pixels, 2, y);
      guint8 *covers = patch_cover (patch, patch->rect.x, patch->rect.y + (gint64)y);
#pragma omp simd
      for (gsize x = 0; x < width; x++)
        {
          guint8 red = reds[x], green = greens[x], blue = blues[x], cover = covers[x];
          guint8 any = red | green | blue, all = red & green & blue;
          guint8 off_nodata = (guint8)((red ^ nodata_red) | (green ^ nodata_green) | (blue ^ nodata_blue));
          guint8 noted = any <= TOLERANCE ? COVER_LIKE_BLACK_FILL : COVER_IMAGERY;
          noted = all >= 255 - TOLERANCE ? COVER_LIKE_WHITE_FILL : noted;
          noted = off_nodata == 0 ? if_nodata : noted;
          covers[x] = cover == COVER_IMAGERY ? noted : cover;
        }
    }
}

/* The kind of fill that a pixel with this cover has the colour of, or COVER_IMAGERY. */
static inline Cover
kind_of (Cover cover)
{
  return cover > COVER_IMAGERY ? cover - COVER_LIKE_NODATA + COVER_NODATA : COVER_IMAGERY;
}

static void
cell_free (gpointer cell)
{
  patch_clear (&((Cell *)cell)->patch);
  g_free (cell);
}

static Cell *
cell_at (Search *search, Point point, GError **error)
{
  Rect extent = search->raster->extent;
  gint64 column = (point.x - extent.x) / CELL_PX, row = (point.y - extent.y) / CELL_PX;
  gint64 key = row * (extent.width / CELL_PX + 1) + column;
  Cell *cell = g_hash_table_lookup (search->cells, &key);
  if (cell)
    return cell;
  Rect rect = { extent.x + column * CELL_PX, extent.y + row * CELL_PX, CELL_PX, CELL_PX };
  cell = g_new0 (Cell, 1);
  cell->key = key;
  cell->patch = patch_new (rect_intersect (rect, extent));
  g_hash_table_add (search->cells, cell);
  return search->raster->read (&cell->patch, search->raster->data, error) ? cell : NULL;
}

static guint8 *
seen_in_patch (const Search *search, Point point)
{
  Rect rect = search->patch->rect;
  return &search->seen[(point.y - rect.y) * rect.width + (point.x - rect.x)];
}

/* Adds a point to the area if it belongs to it, and notes what the area borders on. */
static gboolean
visit (Search *search, Point point, GError **error)
{
  if (!rect_contains (search->raster->extent, point.x, point.y))
    {
      search->edge_px++;
      return TRUE;
    }
  const Patch *patch = search->patch;
  guint8 *seen;
  if (rect_contains (patch->rect, point.x, point.y))
    seen = seen_in_patch (search, point);
  else if (search->is_fill)
    return TRUE;
  else
    {
      Cell *cell = cell_at (search, point, error);
      if (!cell)
        return FALSE;
      patch = &cell->patch;
      seen = &cell->seen[point.y - patch->rect.y][point.x - patch->rect.x];
    }

  Cover cover = *patch_cover (patch, point.x, point.y);
  if (cover <= COVER_MASKED)
    search->edge_px++;
  else if (cover == search->kind)
    search->is_fill = TRUE;
  else if (!*seen && kind_of (cover) == search->kind)
    {
      *seen = TRUE;
      g_array_append_val (search->points, point);
    }
  return TRUE;
}

static gboolean
is_corner (Rect rect, Point point)
{
  return (point.x == rect.x || point.x == rect.x + rect.width - 1)
         && (point.y == rect.y || point.y == rect.y + rect.height - 1);
}

static gboolean
has_shape_of_fill (const Search *search)
{
  gint64 area_px = search->points->len;
  if (search->in_corner || search->kind == COVER_NODATA)
    return area_px >= SPECK_PX;
  return search->edge_px >= search->side_px / 2 || area_px >= search->side_px * search->side_px;
}

/* Marks the first points as fill. The list then need not grow with the area. */
static void
mark_and_forget (Search *search, guint count)
{
  for (guint i = 0; i < count; i++)
    {
      Point at = g_array_index (search->points, Point, i);
      if (rect_contains (search->patch->rect, at.x, at.y))
        *patch_cover (search->patch, at.x, at.y) = (guint8)search->kind;
    }
  g_array_remove_range (search->points, 0, count);
}

/* Follows the area around a point to its end or, once it is known to be fill, to the end of the patch. */
static gboolean
follow (Search *search, Point seed, Cover kind, GError **error)
{
  g_autoptr (GArray) points = g_array_new (FALSE, FALSE, sizeof (Point));
  g_autoptr (GHashTable) cells = g_hash_table_new_full (g_int64_hash, g_int64_equal, cell_free, NULL);
  *search = (Search){ search->raster, search->patch,    search->side_px, search->seen,
                      .kind = kind,   .points = points, .cells = cells };
  if (!visit (search, seed, error))
    return FALSE;
  for (guint next = 0; next < points->len;)
    {
      Point at = g_array_index (points, Point, next++);
      const Point neighbours[] = { { at.x - 1, at.y }, { at.x + 1, at.y }, { at.x, at.y - 1 }, { at.x, at.y + 1 } };
      for (gsize n = 0; n < G_N_ELEMENTS (neighbours); n++)
        if (!visit (search, neighbours[n], error))
          return FALSE;
      search->in_corner |= is_corner (search->raster->extent, at);
      search->is_fill |= has_shape_of_fill (search);
      if (search->is_fill && 2 * next >= points->len)
        {
          mark_and_forget (search, next);
          next = 0;
        }
    }
  return TRUE;
}

static inline gboolean
try_seed (Search *search, Point seed, GError **error)
{
  const Patch *patch = search->patch;
  Cover kind = kind_of (*patch_cover (patch, seed.x, seed.y));
  if (kind == COVER_IMAGERY)
    return TRUE;
  if (!search->seen)
    search->seen = g_malloc0_n (patch->pixels.width, patch->pixels.height);
  return *seen_in_patch (search, seed) || follow (search, seed, kind, error);
}

/* Fill either crosses the patch's outline or is too large to slip through a coarse net, so few pixels need a look. Only
 * a hole of nodata can be anywhere. */
static gboolean
try_seeds (Search *search, GError **error)
{
  Rect rect = search->patch->rect;
  gint64 right = rect.x + rect.width - 1, bottom = rect.y + rect.height - 1;
  for (gint64 y = rect.y; y <= bottom; y++)
    {
      gboolean whole_row = y == rect.y || y == bottom || search->raster->has_nodata;
      gint64 step = whole_row ? 1 : y % SEED_STEP_PX == 0 ? SEED_STEP_PX : rect.width;
      for (gint64 x = rect.x; x < right + step; x += step)
        if (!try_seed (search, (Point){ MIN (x, right), y }, error))
          return FALSE;
    }
  return TRUE;
}

gboolean
fill_mark (const FillRaster *raster, const Patch *patch, GError **error)
{
  Search search = { .raster = raster,
                    .patch = patch,
                    .side_px = (gint64)CLAMP (ROOF_SIDE_M / raster->pixel_m + 0.5, MIN_SIDE_PX, MAX_SIDE_PX) };
  gboolean done = try_seeds (&search, error);
  g_free (search.seen);
  return done;
}
