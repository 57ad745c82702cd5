#include "sight.h"

#include "geo/heading.h"

#define GROUND_RANGE_M 400.0F

static const struct
{
  Colour zenith, horizon;
  float cloud; /* from -1, none, to 1, overcast */
} skies[] = {
  [WINTER] = { { 150, 170, 196 }, { 216, 222, 230 }, 0.5F },
  [SPRING] = { { 98, 152, 216 }, { 206, 224, 238 }, 0 },
  [SUMMER] = { { 74, 134, 210 }, { 196, 218, 236 }, -0.25F },
  [AUTUMN] = { { 122, 156, 198 }, { 226, 222, 214 }, 0.2F },
};

static Colour
sky_colour (const View *view, Point direction, float slope)
{
  const Noise *noise = &view->world->noise;
  float east = (float)direction.x, north = (float)direction.y;
  Colour horizon = skies[view->season].horizon;
  if (slope < 0.04F && slope < 0.02F + 0.016F * noise_at (noise, 9 + 5 * east, 9 + 5 * north))
    return colour_mix (horizon, (Colour){ 84, 112, 116 }, 0.45F);

  float reach = 1.3F / (slope + 0.12F), x = 50 + reach * east, y = 50 + reach * north;
  float cloud = noise_at (noise, x, y) + 0.45F * noise_at (noise, 2.7F * x + y, 2.7F * y) + skies[view->season].cloud;
  Colour clear = colour_mix (horizon, skies[view->season].zenith, 2.2F * slope);
  return colour_mix (clear, (Colour){ 240, 241, 244 }, MIN (cloud, 1) * MIN (6 * slope, 0.9F));
}

static Colour
wall_colour (const Hit *hit, float height_m)
{
  static const Colour plasters[] = { { 236, 230, 216 }, { 232, 216, 176 }, { 240, 238, 232 }, { 218, 206, 196 } };
  const Thing *house = hit->thing;
  if (height_m > house->base_m - 0.2F)
    return (Colour){ 134, 102, 76 };
  if (off_beat (fabsf (hit->along_m), 2.7F) < 0.5F && off_beat (height_m + 1.1F, 2.8F) < 0.6F)
    return (Colour){ 66, 82, 98 };
  return height_m < 0.4F ? (Colour){ 150, 146, 140 } : PICK (plasters, house->look);
}

static Colour
ground_colour (const View *view, Point direction, float distance_m)
{
  Point spot = { view->pose.position.x + distance_m * direction.x, view->pose.position.y + distance_m * direction.y };
  Colour colour = world_ground (view->world, spot, view->season);
  if (distance_m > 25)
    return colour;
  float grit = noise_at (&view->world->noise, 9 * (float)spot.x, 9 * (float)spot.y);
  return colour_lit (colour, 1 + 0.003F * (25 - distance_m) * grit);
}

static Colour
hit_colour (const View *view, const Hit *hit, Point direction, float slope)
{
  float distance_m = MIN (hit->distance_m, GROUND_RANGE_M);
  Colour colour;
  switch (hit->surface)
    {
    case SURFACE_SKY:
      return sky_colour (view, direction, slope);
    case SURFACE_GROUND:
      colour = ground_colour (view, direction, distance_m);
      break;
    case SURFACE_TRUNK:
      colour = (Colour){ 82, 68, 56 };
      break;
    case SURFACE_WALL:
      colour = wall_colour (hit, SENSOR_HEIGHT_M + slope * distance_m);
      break;
    default:
      colour = thing_colour (hit->thing, view->season);
    }
  return colour_mix (colour_lit (colour, hit->light), skies[view->season].horizon, distance_m / (distance_m + 600));
}

Image
camera_picture (const View *view, double azimuth_deg)
{
  Image picture = image_new (CAMERA_WIDTH_PX, CAMERA_HEIGHT_PX, IMAGE_RGB);
  for (guint column = 0; column < CAMERA_WIDTH_PX; column++)
    {
      float right_px = (float)column + 0.5F - CAMERA_WIDTH_PX / 2.0F, run_px = hypotf (right_px, CAMERA_FOCAL_PX);
      float slopes[CAMERA_HEIGHT_PX];
      for (guint row = 0; row < CAMERA_HEIGHT_PX; row++)
        slopes[row] = (CAMERA_HORIZON_PX - 0.5F - (float)row) / run_px;

      Fan fan = { azimuth_deg * RAD_PER_DEG + atan2f (right_px, CAMERA_FOCAL_PX), slopes, CAMERA_HEIGHT_PX };
      Hit hits[CAMERA_HEIGHT_PX];
      Point direction = view_cast (view, &fan, hits);
      for (guint row = 0; row < CAMERA_HEIGHT_PX; row++)
        colour_store (hit_colour (view, &hits[row], direction, slopes[row]), image_pixel (&picture, column, row));
    }
  return picture;
}
