/* What sources tell of the ground: the classes around a vehicle, and a map's ways. */
#pragma once

#include <glib.h>

/* Points or pixels. */
typedef struct
{
  guint paved, unpaved;
  guint covered; /* by snow or leaves, which decide nothing */
} GroundCount;

#define WAY_UNITS_PER_DEGREE 1e7

/* Little-endian, as the manifest stores it. */
typedef struct
{
  gint32 lat, lon;
} WayNode;

typedef struct
{
  const char *highway, *surface, *tracktype; /* OpenStreetMap's tags, in lower case; any may be NULL */
  const WayNode *nodes;
  gsize count;
} Way;
