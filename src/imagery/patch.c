#include "imagery/patch.h"

#include <string.h>

Rect
rect_intersect (Rect a, Rect b)
{
  gint64 x = MAX (a.x, b.x), y = MAX (a.y, b.y);
  return (Rect){ x, y, MIN (a.x + a.width, b.x + b.width) - x, MIN (a.y + a.height, b.y + b.height) - y };
}

Patch
patch_new (Rect rect)
{
  return (Patch){ rect, image_new ((guint)rect.width, (guint)rect.height, IMAGE_RGB),
                  g_malloc_n ((gsize)rect.width, (gsize)rect.height), (gsize)rect.width };
}

void
patch_clear (Patch *patch)
{
  image_clear (&patch->image);
  g_clear_pointer (&patch->cover, g_free);
}

Patch
patch_part (const Patch *patch, Rect rect)
{
  Image image
      = { patch_pixel (patch, rect.x, rect.y), (guint)rect.width, (guint)rect.height, IMAGE_RGB, patch->image.stride };
  return (Patch){ rect, image, patch->cover ? patch_cover (patch, rect.x, rect.y) : NULL, patch->cover_stride };
}

static guint8 *
cover_row (const Patch *patch, gsize row)
{
  return patch->cover + row * patch->cover_stride;
}

void
patch_set_cover (const Patch *patch, Cover cover)
{
  for (gsize row = 0; row < patch->image.height; row++)
    memset (cover_row (patch, row), (int)cover, patch->image.width);
}

gsize
patch_count (const Patch *patch, Cover cover)
{
  gsize count = 0, width = patch->image.width;
  for (gsize row = 0; row < patch->image.height; row++)
    {
      /* Nearly every row is of one kind, which memcmp sees many times faster than the loop. */
      const guint8 *covers = cover_row (patch, row);
      if (memcmp (covers, covers + 1, width - 1) == 0)
        count += covers[0] == cover ? width : 0;
      else
        for (gsize x = 0; x < width; x++)
          count += covers[x] == cover;
    }
  return count;
}

gboolean
patch_is_whole (const Patch *patch)
{
  return patch_count (patch, COVER_IMAGERY) == (gsize)patch->image.width * patch->image.height;
}

Cover
patch_main_lack (const Patch *patch)
{
  Cover main_lack = COVER_IMAGERY;
  gsize most = 0;
  for (Cover lack = COVER_NO_TILE + 1; lack < COVER_IMAGERY; lack++)
    {
      gsize count = patch_count (patch, lack);
      if (count > most)
        {
          most = count;
          main_lack = lack;
        }
    }
  return most == 0 && patch_count (patch, COVER_NO_TILE) > 0 ? COVER_NO_TILE : main_lack;
}

void
patch_copy (const Patch *to, const Patch *from)
{
  Rect shared = rect_intersect (to->rect, from->rect);
  if (rect_is_empty (shared))
    return;
  gsize width = (gsize)shared.width;
  for (gint64 y = shared.y; y < shared.y + shared.height; y++)
    {
      memcpy (patch_pixel (to, shared.x, y), patch_pixel (from, shared.x, y), width * IMAGE_RGB);
      if (from->cover)
        memcpy (patch_cover (to, shared.x, y), patch_cover (from, shared.x, y), width);
      else
        memset (patch_cover (to, shared.x, y), COVER_IMAGERY, width);
    }
}

void
patch_fill_gaps (const Patch *to, const Patch *from)
{
  for (gsize row = 0; row < to->image.height; row++)
    {
      guint8 *covers = cover_row (to, row);
      const guint8 *offered = cover_row (from, row);
      for (gsize x = 0; x < to->image.width; x++)
        if (offered[x] > covers[x])
          {
            covers[x] = offered[x];
            memcpy (image_pixel (&to->image, x, row), image_pixel (&from->image, x, row), IMAGE_RGB);
          }
    }
}
