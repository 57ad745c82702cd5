/* Trees and houses. Each has a site of its own, so that any part of the world can be listed without the rest. */
#include "world.h"

#define TREE_SITE_M 6.5
#define HOUSE_SITE_M 27.0

/* The share of the sites around this place that hold a tree. */
static float
tree_density (const Place *place, float clumps)
{
  float road_m = MIN (place->paved_m - 2, place->track_m), crop, across_m;
  if (road_m < 5.5F)
    return 0;
  if (place->land == LAND_FOREST)
    return clumps > -0.7F ? 0.93F : 0.1F;
  if (place->land == LAND_VILLAGE)
    return place->paved_m < 28 ? 0 : place->paved_m < 60 ? 0.2F : 0.5F * clumps - 0.05F;
  if (road_m < 9)
    return 0.3F + 0.7F * clumps;
  if (place->land == LAND_MEADOW)
    return clumps > 0.55F ? 0.7F : 0.01F;
  return place_field (place, &crop, &across_m) < 2 && crop < 0.25F ? 0.9F : 0;
}

static void
add_tree (const World *world, int column, int row, GArray *things)
{
  Point centre = { (column + 0.9 * chance (column, row, 10)) * TREE_SITE_M,
                   (row + 0.9 * chance (column, row, 11)) * TREE_SITE_M };
  Place place = world_place (world, centre);
  float clumps = noise_at (&world->noise, (float)centre.x / 33, (float)centre.y / 33);
  if (chance (column, row, 12) >= tree_density (&place, clumps))
    return;

  gboolean in_forest = place.land == LAND_FOREST;
  float size = chance (column, row, 13);
  Thing tree = { .kind = THING_BROADLEAF, .centre = centre, .look = chance (column, row, 14) };
  tree.radius_m = in_forest ? 3.6F + 2 * size : 2 + 2.8F * size;
  tree.height_m = (in_forest ? 3.2F : 2.5F) * tree.radius_m;
  if (in_forest && tree.look + 0.6F * clumps < 1.2F * chance (place.block[0], place.block[1], 15))
    {
      tree.kind = THING_CONIFER;
      tree.radius_m *= 0.85F;
      tree.height_m *= 1.25F;
    }
  tree.base_m = 0.17F * tree.height_m;
  g_array_append_val (things, tree);
}

/* `side` is 1 or -1. */
static void
add_house (const World *world, Road road, int site, int side, GArray *things)
{
  int key = (road.number * 2 + (int)road.axis) * side;
  Point here = road_point (world, road, site * HOUSE_SITE_M), ahead = road_point (world, road, site * HOUSE_SITE_M + 1);
  double step_m = hypot (ahead.x - here.x, ahead.y - here.y);
  Point along = { (ahead.x - here.x) / step_m, (ahead.y - here.y) / step_m };
  double back_m = side * (15.0 + 3 * chance (key, site, 20));
  Thing house = { .kind = THING_HOUSE, .centre = { here.x - back_m * along.y, here.y + back_m * along.x } };

  /* At a crossing, the eastward road gets the corner. */
  Place place = world_place (world, house.centre);
  float crossing_m = MIN (place.inside_m[!road.axis], BLOCK_M - place.inside_m[!road.axis]);
  if (place.land != LAND_VILLAGE || crossing_m < (road.axis == EASTWARD ? 15.0F : 38.0F)
      || chance (key, site, 21) < 0.12F)
    return;

  gboolean gable_to_road = chance (key, site, 22) < 0.4F;
  house.ridge_x = (float)(gable_to_road ? -along.y : along.x);
  house.ridge_y = (float)(gable_to_road ? along.x : along.y);
  house.half_length_m = 6 + 3 * chance (key, site, 23);
  house.half_width_m = 4.2F + 1.3F * chance (key, site, 24);
  house.radius_m = hypotf (house.half_length_m, house.half_width_m);
  house.base_m = chance (key, site, 25) < 0.3F ? 3.1F : 5.9F;
  house.height_m = house.base_m + 0.7F * house.half_width_m;
  house.look = chance (key, site, 26);
  g_array_append_val (things, house);
}

static void
add_houses (const World *world, Axis axis, Point middle, double reach_m, GArray *things)
{
  double along_m = axis == EASTWARD ? middle.x : middle.y;
  int block = world_place (world, middle).block[axis], blocks = 2 + (int)(2 * reach_m / BLOCK_M);
  int first = (int)((along_m - reach_m) / HOUSE_SITE_M) - 1, last = (int)((along_m + reach_m) / HOUSE_SITE_M) + 2;
  for (Road road = { axis, block - blocks }; road.number <= block + blocks; road.number++)
    for (int site = first; road_is_paved (road) && site <= last; site++)
      {
        add_house (world, road, site, 1, things);
        add_house (world, road, site, -1, things);
      }
}

GArray *
world_things (const World *world, Point middle, double reach_m)
{
  GArray *things = g_array_new (FALSE, FALSE, sizeof (Thing));
  for (int row = (int)((middle.y - reach_m) / TREE_SITE_M); row * TREE_SITE_M < middle.y + reach_m; row++)
    for (int column = (int)((middle.x - reach_m) / TREE_SITE_M); column * TREE_SITE_M < middle.x + reach_m; column++)
      add_tree (world, column, row, things);
  add_houses (world, EASTWARD, middle, reach_m, things);
  add_houses (world, NORTHWARD, middle, reach_m, things);

  guint kept = 0;
  for (guint i = 0; i < things->len; i++)
    {
      Thing thing = g_array_index (things, Thing, i);
      if (fabs (thing.centre.x - middle.x) <= reach_m && fabs (thing.centre.y - middle.y) <= reach_m)
        g_array_index (things, Thing, kept++) = thing;
    }
  return g_array_set_size (things, kept);
}

Colour
thing_colour (const Thing *thing, Season season)
{
  static const Colour roofs[] = {
    { 178, 100, 78 }, { 156, 88, 72 }, { 192, 122, 92 }, { 104, 102, 106 }, { 132, 96, 84 },
  };
  static const Colour leaves[][2] = {
    [WINTER] = { { 122, 114, 110 }, { 156, 150, 148 } },
    [SPRING] = { { 96, 142, 62 }, { 146, 174, 84 } },
    [SUMMER] = { { 66, 100, 56 }, { 106, 128, 68 } },
    [AUTUMN] = { { 172, 92, 44 }, { 196, 166, 66 } },
  };
  if (thing->kind == THING_BROADLEAF)
    return colour_mix (leaves[season][0], leaves[season][1], thing->look);
  if (thing->kind == THING_CONIFER)
    return colour_mix ((Colour){ 50, 80, 58 }, (Colour){ 72, 100, 66 }, thing->look);
  return season == WINTER ? (Colour){ 226, 230, 238 } : PICK (roofs, thing->look);
}
