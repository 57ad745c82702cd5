/* A flat, made-up countryside, which the tiles, the sweeps and the pictures all show.
 *
 * Positions are x (east) and y (north) in metres from the world's corner, on the map's grid. Roads form a lattice that
 * is turned and bent, and between them lie blocks of fields, meadow, forest or village. */
#pragma once

#include "paint.h"

#define WORLD_CRS "EPSG:25832"

enum
{
  WORLD_EAST_M = 696000, /* the corner, south-east of Munich */
  WORLD_NORTH_M = 5312000,
  WORLD_SIZE_M = 9000,
  BLOCK_M = 190,
};

typedef enum
{
  WINTER,
  SPRING,
  SUMMER,
  AUTUMN,
} Season;

typedef enum
{
  EASTWARD,
  NORTHWARD,
} Axis;

typedef struct
{
  double x, y;
} Point;

typedef struct
{
  Noise noise;
  float bend_m[2][WORLD_SIZE_M + 1]; /* by Axis: how far all its roads are shifted sideways, at each metre */
} World;

World *world_new (void);

/* Roads */

typedef struct
{
  Axis axis;
  int number; /* counted across the axis */
} Road;

gboolean road_is_paved (Road road);

/* The point of the road's centre line whose x, or y on a northward road, is `along_m`. */
Point road_point (const World *world, Road road, double along_m);

/* Ground */

typedef enum
{
  LAND_FIELDS,
  LAND_MEADOW,
  LAND_FOREST,
  LAND_VILLAGE,
} Land;

/* Where a point lies in the lattice. The arrays are by Axis. */
typedef struct
{
  int block[2];
  float inside_m[2];   /* from the road on the block's south or west side */
  float paved_m;       /* to the nearest paved road's centre line */
  float track_m;       /* likewise, to a track's */
  float along_paved_m; /* along that paved road */
  Land land;
} Place;

Place world_place (const World *world, Point point);

/* How far the place is from the edge of its field, in a block of fields. `crop` gets a number in [0, 1) for the field,
 * and `across_m` the distance across its furrows. */
float place_field (const Place *place, float *crop, float *across_m);

/* The colour of the ground, under whatever stands on it. */
Colour world_ground (const World *world, Point point, Season season);

/* What stands on the ground */

typedef enum
{
  THING_BROADLEAF,
  THING_CONIFER,
  THING_HOUSE,
} ThingKind;

typedef struct
{
  ThingKind kind;
  Point centre;
  float radius_m; /* nothing of it is further from the centre */
  float height_m;
  float base_m; /* the height of the lowest branches, or of the eaves */
  float look;   /* in [0, 1): picks its colours */

  float ridge_x, ridge_y; /* a house's direction, of length 1 */
  float half_length_m, half_width_m;
} Thing;

/* Every Thing whose centre lies within `reach_m` of `middle` in both x and y. */
GArray *world_things (const World *world, Point middle, double reach_m);

/* Of a crown or a roof, in full light. */
Colour thing_colour (const Thing *thing, Season season);
