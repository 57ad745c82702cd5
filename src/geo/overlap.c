/* A complete k-d tree, stored as a heap. Each node has the bounds of its windows and the union of their marks. */
#include "geo/overlap.h"

enum
{
  LEAF_SIZE = 8
};

typedef struct
{
  Window window;
  guint number;
  guint8 marks;
} Entry;

typedef struct
{
  Window min, max;
} Bounds;

struct OverlapIndex
{
  gint64 reach_px;
  guint count;
  guint leaves; /* a power of two; the root is node 1, and the leaves start at node `leaves` */
  Entry *entries;
  guint *entry_of; /* by number */
  Bounds *bounds;
  guint8 *marks;
};

static gint64
coordinate (const Entry *entry, gboolean eastward)
{
  return eastward ? entry->window.left : entry->window.top;
}

/* Hoare's selection. The pivots are scattered, since a drive out and back is the worst case of the usual choices. */
static void
select_nth (Entry *entries, gssize count, gssize nth, gboolean eastward)
{
  guint64 scatter = 0;
  for (gssize low = 0, high = count - 1; low < high;)
    {
      scatter = scatter * 6364136223846793005U + 1442695040888963407U;
      gint64 pivot = coordinate (&entries[low + (gssize)(scatter >> 33) % (high - low + 1)], eastward);
      gssize i = low, j = high;
      while (i <= j)
        {
          while (coordinate (&entries[i], eastward) < pivot)
            i++;
          while (coordinate (&entries[j], eastward) > pivot)
            j--;
          if (i <= j)
            {
              Entry swapped = entries[i];
              entries[i++] = entries[j];
              entries[j--] = swapped;
            }
        }
      if (j < nth)
        low = i;
      if (nth < i)
        high = j;
    }
}

/* Builds the node over `capacity` entries from `first` on, of which the last may not exist. */
static void
build (OverlapIndex *index, guint node, gsize first, gsize capacity)
{
  gsize end = MIN (first + capacity, index->count), middle = first + capacity / 2;
  Bounds bounds = { { G_MAXINT64, G_MAXINT64 }, { G_MININT64, G_MININT64 } };
  for (gsize i = first; i < end; i++)
    {
      Window window = index->entries[i].window;
      bounds.min = (Window){ MIN (bounds.min.left, window.left), MIN (bounds.min.top, window.top) };
      bounds.max = (Window){ MAX (bounds.max.left, window.left), MAX (bounds.max.top, window.top) };
    }
  index->bounds[node] = bounds;
  if (node >= index->leaves)
    return;
  if (middle < end)
    select_nth (index->entries + first, (gssize)(end - first), (gssize)(middle - first),
                bounds.max.left - bounds.min.left >= bounds.max.top - bounds.min.top);
  build (index, 2 * node, first, capacity / 2);
  build (index, 2 * node + 1, middle, capacity / 2);
}

OverlapIndex *
overlap_index_new (const Window *windows, const guint8 *marks, guint count, gint64 reach_px)
{
  OverlapIndex *index = g_new (OverlapIndex, 1);
  *index = (OverlapIndex){ .reach_px = reach_px, .count = count, .leaves = 1 };
  while ((gsize)index->leaves * LEAF_SIZE < count)
    index->leaves *= 2;
  index->entries = g_new (Entry, count);
  index->entry_of = g_new (guint, count);
  index->bounds = g_new (Bounds, 2 * index->leaves);
  index->marks = g_new (guint8, 2 * index->leaves);

  for (guint i = 0; i < count; i++)
    index->entries[i] = (Entry){ .window = windows[i], .number = i };
  build (index, 1, 0, (gsize)index->leaves * LEAF_SIZE);
  for (guint i = 0; i < count; i++)
    index->entry_of[index->entries[i].number] = i;
  overlap_mark_all (index, marks);
  return index;
}

void
overlap_index_free (OverlapIndex *index)
{
  g_free (index->entries);
  g_free (index->entry_of);
  g_free (index->bounds);
  g_free (index->marks);
  g_free (index);
}

static guint8
marks_below (const OverlapIndex *index, guint node)
{
  if (node < index->leaves)
    return index->marks[2 * node] | index->marks[2 * node + 1];
  guint8 marks = 0;
  for (guint i = (node - index->leaves) * LEAF_SIZE, end = MIN (i + LEAF_SIZE, index->count); i < end; i++)
    marks |= index->entries[i].marks;
  return marks;
}

void
overlap_mark_all (OverlapIndex *index, const guint8 *marks)
{
  for (guint i = 0; i < index->count; i++)
    index->entries[i].marks = marks ? marks[index->entries[i].number] : 1;
  for (guint node = 2 * index->leaves - 1; node > 0; node--)
    index->marks[node] = marks_below (index, node);
}

void
overlap_mark (OverlapIndex *index, guint number, guint8 marks)
{
  guint entry = index->entry_of[number];
  index->entries[entry].marks = marks;
  for (guint node = index->leaves + entry / LEAF_SIZE; node > 0; node /= 2)
    {
      guint8 below = marks_below (index, node);
      if (index->marks[node] == below)
        break;
      index->marks[node] = below;
    }
}

static const Entry *
find_entry (const OverlapIndex *index, Window window, guint8 marks)
{
  gint64 reach = index->reach_px;
  for (guint node = 1;;)
    {
      const Bounds *bounds = &index->bounds[node];
      if ((index->marks[node] & marks) && bounds->min.left < window.left + reach
          && bounds->max.left > window.left - reach && bounds->min.top < window.top + reach
          && bounds->max.top > window.top - reach)
        {
          if (node < index->leaves)
            {
              node *= 2;
              continue;
            }
          for (guint i = (node - index->leaves) * LEAF_SIZE, end = MIN (i + LEAF_SIZE, index->count); i < end; i++)
            if ((index->entries[i].marks & marks) && windows_overlap (index->entries[i].window, window, reach))
              return &index->entries[i];
        }
      /* On to the next subtree: up past the right children, then to the sibling. */
      while (node & 1)
        node /= 2;
      if (node++ == 0)
        return NULL;
    }
}

guint
overlap_find (const OverlapIndex *index, Window window, guint8 marks)
{
  const Entry *entry = find_entry (index, window, marks);
  return entry ? entry->number : OVERLAP_NONE;
}

guint8
overlap_marks (const OverlapIndex *index, Window window, guint8 marks)
{
  guint8 missing = marks;
  for (const Entry *entry; (entry = find_entry (index, window, missing));)
    missing &= (guint8)~entry->marks;
  return marks ^ missing;
}
