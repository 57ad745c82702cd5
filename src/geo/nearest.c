/* A k-d tree that halves the longest side of each node's bounding box. Unlike a cut at the median, that parts distant
 * clusters first, and gathers the many fixes of a standing vehicle in one leaf. */
#include "geo/nearest.h"

#include <math.h>

enum
{
  LEAF_SIZE = 16
};

typedef struct
{
  Point point;
  guint number;
} Entry;

typedef struct
{
  Point min, max;
  guint first, count; /* the entries that a search must look at; none unless it is a leaf */
  guint upper;        /* the second child; the first is the next node */
} Node;

struct NearestIndex
{
  Entry *entries;
  GArray *nodes;
};

static double
squared_distance (const Point *a, const Point *b)
{
  double x = a->m[0] - b->m[0], y = a->m[1] - b->m[1], z = a->m[2] - b->m[2];
  return x * x + y * y + z * z;
}

double
point_distance_m (const Point *a, const Point *b)
{
  return sqrt (squared_distance (a, b));
}

static Node
node_around (const Entry *entries, guint count)
{
  Node node = { .min = entries->point, .max = entries->point };
  for (guint i = 1; i < count; i++)
    for (int axis = 0; axis < 3; axis++)
      {
        node.min.m[axis] = MIN (node.min.m[axis], entries[i].point.m[axis]);
        node.max.m[axis] = MAX (node.max.m[axis], entries[i].point.m[axis]);
      }
  return node;
}

/* Moves the entries below the middle of the box to the front, and counts them. */
static guint
halve (const Node *node, Entry *entries, guint count)
{
  int longest = 0;
  for (int axis = 1; axis < 3; axis++)
    if (node->max.m[axis] - node->min.m[axis] > node->max.m[longest] - node->min.m[longest])
      longest = axis;
  double middle = (node->min.m[longest] + node->max.m[longest]) / 2;
  guint lower = 0;
  for (guint i = 0; i < count; i++)
    {
      Entry entry = entries[i];
      entries[i] = entries[lower];
      entries[lower] = entry;
      lower += entry.point.m[longest] < middle;
    }
  return lower;
}

static void
build (NearestIndex *index, guint first, guint count)
{
  const double same_place_m = 1e-7; /* well above the precision of a double on the Earth, so that halving advances */
  Node node = node_around (index->entries + first, count);
  gboolean one_place = point_distance_m (&node.min, &node.max) < same_place_m;
  node.first = first;
  node.count = one_place ? 1 : count <= LEAF_SIZE ? count : 0;
  guint at = index->nodes->len;
  g_array_append_val (index->nodes, node);
  if (node.count)
    return;

  guint lower = halve (&node, index->entries + first, count);
  build (index, first, lower);
  g_array_index (index->nodes, Node, at).upper = index->nodes->len;
  build (index, first + lower, count - lower);
}

NearestIndex *
nearest_index_new (const Point *points, const guint *numbers, guint count)
{
  NearestIndex *index = g_new (NearestIndex, 1);
  *index = (NearestIndex){ g_new (Entry, count), g_array_new (FALSE, FALSE, sizeof (Node)) };
  for (guint i = 0; i < count; i++)
    index->entries[i] = (Entry){ points[numbers[i]], numbers[i] };
  if (count)
    build (index, 0, count);
  return index;
}

void
nearest_index_free (NearestIndex *index)
{
  g_free (index->entries);
  g_array_unref (index->nodes);
  g_free (index);
}

typedef struct
{
  const Entry *entries;
  const Node *nodes;
  Point point;
  double best; /* squared */
  guint number;
} Search;

static double
squared_distance_to_box (const Node *node, const Point *point)
{
  Point closest;
  for (int axis = 0; axis < 3; axis++)
    closest.m[axis] = MIN (MAX (point->m[axis], node->min.m[axis]), node->max.m[axis]);
  return squared_distance (&closest, point);
}

static void
visit (Search *search, const Node *node)
{
  for (const Entry *entry = search->entries + node->first, *end = entry + node->count; entry < end; entry++)
    {
      double distance = squared_distance (&entry->point, &search->point);
      if (distance < search->best)
        {
          search->best = distance;
          search->number = entry->number;
        }
    }
  if (node->count)
    return;

  const Node *children[] = { node + 1, search->nodes + node->upper };
  double distances[] = { squared_distance_to_box (children[0], &search->point),
                         squared_distance_to_box (children[1], &search->point) };
  int nearer = distances[1] < distances[0];
  if (distances[nearer] < search->best)
    visit (search, children[nearer]);
  if (distances[!nearer] < search->best)
    visit (search, children[!nearer]);
}

guint
nearest_find (const NearestIndex *index, const Point *point)
{
  if (index->nodes->len == 0)
    return NEAREST_NONE;
  Search search = { index->entries, &g_array_index (index->nodes, Node, 0), *point, INFINITY, NEAREST_NONE };
  visit (&search, search.nodes);
  return search.number;
}

guint
nearest_number_at (const NearestIndex *index, guint place)
{
  return index->entries[place].number;
}
