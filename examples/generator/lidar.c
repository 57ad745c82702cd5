#include "sight.h"

#include "geo/heading.h"

enum
{
  BEAMS = 40,
  FIRINGS = 720,
  RANGE_M = 100,
};

static float
intensity (const View *view, const Hit *hit, Point point)
{
  if (hit->surface == SURFACE_GROUND)
    return floorf (0.5F * world_ground (view->world, point, view->season).red);
  return floorf (hit->light * (hit->surface == SURFACE_WALL ? 150.0F : 60.0F));
}

GByteArray *
lidar_sweep (const View *view)
{
  /* As on a real scanner, the beams are densest near the horizon. */
  float slopes[BEAMS];
  for (int beam = 0; beam < BEAMS; beam++)
    {
      double t = 1 - 2.1 * beam / (BEAMS - 1);
      slopes[beam] = (float)tan ((5 * t + 11 * t * t * t - 0.5) * RAD_PER_DEG);
    }

  GByteArray *points = g_byte_array_sized_new (BEAMS * FIRINGS * 4 * sizeof (float));
  for (int firing = 0; firing < FIRINGS; firing++)
    {
      Fan fan = { 2 * G_PI * firing / FIRINGS, slopes, BEAMS };
      Hit hits[BEAMS];
      Point direction = view_cast (view, &fan, hits), origin = view->pose.position;
      float forward = (float)cos (fan.azimuth_rad), left = (float)-sin (fan.azimuth_rad);
      for (int beam = 0; beam < BEAMS; beam++)
        if (hits[beam].distance_m < RANGE_M)
          {
            float distance_m = hits[beam].distance_m + 0.04F * (chance (firing, beam, 40) - 0.5F);
            Point spot = { origin.x + distance_m * direction.x, origin.y + distance_m * direction.y };
            float point[4] = { distance_m * forward, distance_m * left, SENSOR_HEIGHT_M + distance_m * slopes[beam],
                               intensity (view, &hits[beam], spot) };
            g_byte_array_append (points, (const guint8 *)point, sizeof point);
          }
    }
  return points;
}
