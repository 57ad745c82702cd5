/* What sources tell of the ground: the classes around a vehicle, and a map's ways. */
#pragma once

#include <glib.h>

/* Points or pixels. */
typedef struct
{
  guint paved, unpaved;
  guint covered; /* by snow or leaves, which decide nothing */
} GroundCount;

enum
{
  GROUND_AXES = 18, /* the directions, over half a turn, in which a sweep's ground is counted */
  GROUND_AXIS_STEP_DEG = 180 / GROUND_AXES,
};

typedef struct
{
  gboolean in_image;
  int axis_deg; /* of the vehicle in a sweep: from the sensor's x axis towards its y axis */
  GroundCount ground;
} Sighting;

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
