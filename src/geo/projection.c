#include "geo/projection.h"

#include "base/error.h"
#include "geo/heading.h"

#include <geodesic.h>
#include <proj.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PJ, proj_destroy)

struct Projection
{
  PJ_CONTEXT *context;
  PJ *operation; /* longitude, latitude to east, north */
  double degree; /* in the datum's own angular unit */
  gboolean metric;
  double west, south, east, north; /* the area of use, in degrees */
};

/* The size of a system's unit, in metres or radians. */
static double
axis_unit (PJ_CONTEXT *context, const PJ *crs)
{
  g_autoptr (PJ) axes = proj_crs_get_coordinate_system (context, crs);
  double unit = NAN;
  proj_cs_get_axis_info (context, axes, 0, NULL, NULL, NULL, &unit, NULL, NULL, NULL);
  return unit;
}

static gboolean
set_up (Projection *projection, const char *crs, GError **error)
{
  PJ_CONTEXT *context = projection->context;
  g_autoptr (PJ) map = proj_create (context, crs);
  if (!map)
    return fail (error, "PROJ knows no coordinate system \"%s\"; name one like EPSG:25832", crs);
  if (proj_get_type (map) != PJ_TYPE_PROJECTED_CRS)
    return fail (error, "%s is not a map projection; name one like EPSG:25832", crs);

  g_autoptr (PJ) datum = proj_crs_get_geodetic_crs (context, map);
  g_autoptr (PJ) operation = proj_create_crs_to_crs_from_pj (context, datum, map, NULL, NULL);
  projection->operation = operation ? proj_normalize_for_visualization (context, operation) : NULL;
  if (!projection->operation)
    return fail (error, "PROJ cannot project into %s", crs);
  double unit_rad = axis_unit (context, datum);
  projection->degree = fabs (unit_rad / RAD_PER_DEG - 1) < 1e-9 ? 1 : RAD_PER_DEG / unit_rad;
  projection->metric = axis_unit (context, map) == 1;
  if (!proj_get_area_of_use (context, map, &projection->west, &projection->south, &projection->east, &projection->north,
                             NULL)
      || projection->west < -180)
    {
      projection->west = -(projection->east = 180);
      projection->south = -(projection->north = 90);
    }
  return TRUE;
}

Projection *
projection_new (const char *crs, GError **error)
{
  g_autoptr (Projection) projection = g_new0 (Projection, 1);
  projection->context = proj_context_create ();
  proj_log_level (projection->context, PJ_LOG_NONE);
  return set_up (projection, crs, error) ? g_steal_pointer (&projection) : NULL;
}

void
projection_free (Projection *projection)
{
  proj_destroy (projection->operation);
  proj_context_destroy (projection->context);
  g_free (projection);
}

gboolean
projection_is_metric (const Projection *projection)
{
  return projection->metric;
}

gboolean
projection_suits (const Projection *projection, double lat, double lon)
{
  const double margin_deg = 6;
  double width_deg = projection->east - projection->west + (projection->east < projection->west ? 360 : 0);
  return lat >= projection->south - margin_deg && lat <= projection->north + margin_deg
         && wrap_360 (lon - projection->west + margin_deg) <= width_deg + 2 * margin_deg;
}

gboolean
projection_to_map (Projection *projection, double lat, double lon, double *east, double *north)
{
  PJ_COORD angles = proj_coord (lon * projection->degree, lat * projection->degree, 0, HUGE_VAL);
  PJ_XY point = proj_trans (projection->operation, PJ_FWD, angles).xy;
  *east = point.x;
  *north = point.y;
  return isfinite (point.x) && isfinite (point.y);
}

gboolean
projection_to_degrees (Projection *projection, double east, double north, double *lat, double *lon)
{
  PJ_XY angles = proj_trans (projection->operation, PJ_INV, proj_coord (east, north, 0, HUGE_VAL)).xy;
  *lon = angles.x / projection->degree;
  *lat = angles.y / projection->degree;
  return isfinite (angles.x) && isfinite (angles.y);
}

Distortion
projection_distortion (Projection *projection, double lat, double lon)
{
  /* From the image of a short piece of the meridian. proj_factors would set its operation up anew for every point. */
  const double half_step_deg = 1e-4;
  double south_e, south_n, north_e, north_n;
  if (!projection_to_map (projection, lat - half_step_deg, lon, &south_e, &south_n)
      || !projection_to_map (projection, lat + half_step_deg, lon, &north_e, &north_n))
    return (Distortion){ NAN, NAN };
  double ground_m = geodesic_distance_m (lat - half_step_deg, lon, lat + half_step_deg, lon, NULL);
  return (Distortion){ .convergence_deg = -atan2 (north_e - south_e, north_n - south_n) / RAD_PER_DEG,
                       .scale = hypot (north_e - south_e, north_n - south_n) / ground_m };
}

int
utm_epsg_code (double lat, double lon)
{
  return (lat < 0 ? 32701 : 32601) + (int)(wrap_360 (lon + 180) / 6);
}

static struct geod_geodesic
grs80 (void)
{
  struct geod_geodesic ellipsoid;
  geod_init (&ellipsoid, 6378137, 1 / 298.257222101);
  return ellipsoid;
}

double
geodesic_distance_m (double from_lat, double from_lon, double to_lat, double to_lon, double *heading_true_deg)
{
  struct geod_geodesic ellipsoid = grs80 ();
  double distance_m, azimuth_deg;
  geod_inverse (&ellipsoid, from_lat, from_lon, to_lat, to_lon, &distance_m, &azimuth_deg, NULL);
  if (heading_true_deg)
    *heading_true_deg = wrap_360 (azimuth_deg);
  return distance_m;
}

void
geodesic_advance (double *lat, double *lon, double heading_true_deg, double distance_m)
{
  struct geod_geodesic ellipsoid = grs80 ();
  geod_direct (&ellipsoid, *lat, *lon, heading_true_deg, distance_m, lat, lon, NULL);
}
