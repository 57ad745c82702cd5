/* Between latitude and longitude and a map, by PROJ. One projection serves one thread. */
#pragma once

#include <glib.h>

typedef struct Projection Projection;

/* `crs` is a projected system in any form that PROJ reads. Latitude and longitude are in that system's own datum, so
 * nothing is shifted. Map coordinates are east, then north, whatever order the system declares. */
Projection *projection_new (const char *crs, GError **error);
void projection_free (Projection *projection);

gboolean projection_is_metric (const Projection *projection);

/* Whether a point is in the area that the system is meant for, or at most a UTM zone's width outside it: a state may
 * well keep to one zone beyond its edge, as Bavaria does. */
gboolean projection_suits (const Projection *projection, double lat, double lon);

/* These return FALSE for a point that the map cannot hold. */
gboolean projection_to_map (Projection *projection, double lat, double lon, double *east, double *north);
gboolean projection_to_degrees (Projection *projection, double east, double north, double *lat, double *lon);

typedef struct
{
  double convergence_deg; /* a grid heading is the true heading less this */
  double scale;           /* map metres to a metre on the ground, along the meridian */
} Distortion;

Distortion projection_distortion (Projection *projection, double lat, double lon);

/* The EPSG code of the WGS 84 UTM zone around a point. */
int utm_epsg_code (double lat, double lon);

/* The shortest way over the GRS 80 ellipsoid. `heading_true_deg`, at the start, may be NULL. */
double geodesic_distance_m (double from_lat, double from_lon, double to_lat, double to_lon, double *heading_true_deg);

/* Moves a point along a geodesic. */
void geodesic_advance (double *lat, double *lon, double heading_true_deg, double distance_m);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Projection, projection_free)
