#include "world.h"

enum
{
  BEND_BASE_M = 2300 /* keeps the lattice's coordinates positive */
};

World *
world_new (void)
{
  World *world = g_new (World, 1);
  for (int row = 0; row < NOISE_SIZE; row++)
    for (int column = 0; column < NOISE_SIZE; column++)
      world->noise.values[row][column] = 2 * chance (column, row, 1) - 1;
  for (int m = 0; m <= WORLD_SIZE_M; m++)
    {
      world->bend_m[EASTWARD][m] = (float)(BEND_BASE_M - 0.2 * m + 45 * sin (m / 210.0 + 2) + 9 * sin (m / 61.0));
      world->bend_m[NORTHWARD][m] = (float)(BEND_BASE_M + 0.2 * m + 38 * sin (m / 170.0) + 8 * sin (m / 53.0 + 1));
    }
  return world;
}

static inline double
bend_at (const World *world, Axis axis, double along_m)
{
  const float *bend = &world->bend_m[axis][(int)along_m];
  return bend[0] + (along_m - (int)along_m) * (bend[1] - bend[0]);
}

gboolean
road_is_paved (Road road)
{
  return road.number % 3 == 0;
}

/* Of the two tracks between paved roads one runs through, and the other only beside some blocks. */
static inline gboolean
road_passes (Road road, int block)
{
  return road.number % 3 != 2 || chance (road.number, block, 2 + (int)road.axis) < 0.4F;
}

Point
road_point (const World *world, Road road, double along_m)
{
  double across_m = road.number * BLOCK_M - bend_at (world, road.axis, along_m);
  return road.axis == EASTWARD ? (Point){ along_m, across_m } : (Point){ across_m, along_m };
}

static inline Land
block_land (const int block[2])
{
  float draw = chance (block[0], block[1], 4);
  gboolean by_paved_road = block[0] % 3 != 1 || block[1] % 3 != 1;
  if (draw < 0.27F)
    return LAND_FOREST;
  if (draw < 0.47F && by_paved_road)
    return LAND_VILLAGE;
  return draw < 0.56F ? LAND_MEADOW : LAND_FIELDS;
}

Place
world_place (const World *world, Point point)
{
  double lattice_m[2] = { point.y + bend_at (world, EASTWARD, point.x), point.x + bend_at (world, NORTHWARD, point.y) };
  Place place = { .paved_m = BLOCK_M, .track_m = BLOCK_M };
  for (int axis = 0; axis < 2; axis++)
    {
      place.block[axis] = (int)lattice_m[axis] / BLOCK_M;
      place.inside_m[axis] = (float)(lattice_m[axis] - place.block[axis] * BLOCK_M);
    }
  for (Axis axis = EASTWARD; axis <= NORTHWARD; axis++)
    {
      gboolean far_side = place.inside_m[axis] > BLOCK_M / 2.0F;
      float distance_m = far_side ? BLOCK_M - place.inside_m[axis] : place.inside_m[axis];
      Road road = { axis, place.block[axis] + far_side };
      if (road_is_paved (road) && distance_m < place.paved_m)
        {
          place.paved_m = distance_m;
          place.along_paved_m = (float)lattice_m[!axis];
        }
      else if (!road_is_paved (road) && distance_m < place.track_m && road_passes (road, place.block[!axis]))
        place.track_m = distance_m;
    }
  place.land = block_land (place.block);
  return place;
}

/* A block is cut into strips, and each strip once more. */
float
place_field (const Place *place, float *crop, float *across_m)
{
  int block = place->block[0] * 100 + place->block[1];
  float layout = chance (block, 0, 5);
  int axis = layout < 0.5F;
  float width_m = BLOCK_M / (float)(2 + (int)(layout * 300) % 3);
  int strip = (int)(place->inside_m[axis] / width_m);
  float past_cut_m = place->inside_m[!axis] - (0.3F + chance (block, strip, 6)) * BLOCK_M;

  *crop = chance (block, 2 * strip + (past_cut_m > 0), 7);
  *across_m = place->inside_m[axis] - (float)strip * width_m;
  float side_m = MIN (*across_m, width_m - *across_m);
  float end_m = MIN (place->inside_m[!axis], BLOCK_M - place->inside_m[!axis]);
  return MIN (MIN (side_m, end_m), fabsf (past_cut_m));
}

static const Colour GRASS = { 104, 126, 76 };

static inline Colour
field_colour (const Place *place)
{
  static const Colour crops[] = {
    { 194, 178, 128 }, { 178, 164, 116 }, { 86, 116, 68 },  { 118, 138, 82 }, { 146, 124, 100 },
    { 205, 192, 150 }, { 72, 104, 66 },   { 140, 150, 92 }, { 126, 106, 88 }, { 100, 130, 78 },
  };
  float crop, across_m, edge_m = place_field (place, &crop, &across_m);
  float furrow = 0.11F * off_beat (across_m, 1.8F);
  float tramline = 0.3F - fabsf (off_beat (across_m + 7, 15) - 0.9F);
  Colour colour = colour_lit (PICK (crops, crop), 0.95F + furrow - 0.6F * MAX (tramline, 0));
  return colour_mix (GRASS, colour, 2 * (edge_m - 0.6F));
}

static inline Colour
land_colour (const Place *place, float patches)
{
  switch (place->land)
    {
    case LAND_FIELDS:
      return field_colour (place);
    case LAND_FOREST:
      return (Colour){ 72, 80, 54 };
    case LAND_VILLAGE:
      if (place->paved_m < 13 && off_beat (place->along_paved_m, 27) < 1.6F)
        return (Colour){ 172, 168, 160 };
      return colour_mix (GRASS, (Colour){ 92, 128, 70 }, 0.5F + patches);
    default:
      return colour_mix (GRASS, (Colour){ 134, 146, 88 }, 0.5F + 0.6F * patches);
    }
}

static inline Colour
in_season (Colour colour, Season season, float patches)
{
  switch (season)
    {
    case WINTER:
      return colour_mix (colour, (Colour){ 230, 234, 242 }, 0.88F + 0.12F * patches);
    case SPRING:
      return colour_mix (colour, (Colour){ 108, 156, 66 }, 0.4F);
    case AUTUMN:
      return colour_mix (colour, (Colour){ 150, 122, 72 }, 0.45F);
    default:
      return colour;
    }
}

static inline Colour
with_roads (Colour colour, const Place *place, float grain)
{
  if (place->track_m < 2.5F)
    {
      float rut = 1.15F - fabsf (place->track_m - 0.95F) + 0.2F * grain;
      colour = colour_mix (colour, (Colour){ 196, 184, 160 }, 1.7F * rut);
    }
  if (place->paved_m < 4)
    {
      colour = colour_mix (colour, (Colour){ 160, 154, 138 }, 3 * (3.8F - place->paved_m));
      colour = colour_mix (colour, (Colour){ 118, 120, 124 }, 8 * (3.3F - place->paved_m));
      float line_m = fabsf (place->paved_m - 2.9F);
      if (off_beat (place->along_paved_m, 10) < 2)
        line_m = MIN (line_m, place->paved_m);
      colour = colour_mix (colour, (Colour){ 226, 226, 222 }, 9 * (0.16F - line_m));
    }
  return colour;
}

Colour
world_ground (const World *world, Point point, Season season)
{
  Place place = world_place (world, point);
  float x = (float)point.x, y = (float)point.y;
  float patches = noise_at (&world->noise, 0.04F * x + 0.02F * y, 0.04F * y - 0.02F * x + 200);
  float grain = noise_at (&world->noise, 0.9F * x + 0.5F * y, 0.9F * y - 0.5F * x + 5000);

  Colour colour = land_colour (&place, patches);
  float road_m = MIN (place.paved_m - 2, place.track_m);
  if (road_m < 4 && place.land != LAND_VILLAGE)
    colour = colour_mix (GRASS, colour, 2 * (road_m - 3.5F));
  colour = with_roads (in_season (colour, season, patches), &place, grain);
  return colour_lit (colour, 1 + 0.04F * patches + 0.035F * grain);
}
