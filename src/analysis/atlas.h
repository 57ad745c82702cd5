/* Where scenes stand and what ground their crops show, laid out for the searches of geo/.
 *
 * Scenes that one map holds are on that map, and their distances are the map's. Others are each on their own sheet of
 * the globe, and their distances are those on the ground. A scene near a sheet's edge is then also a guest on the sheet
 * beyond, so that it meets its neighbours there. The sheets lie far apart on one plane of pixels. */
#pragma once

#include "base/scene.h"
#include "geo/nearest.h"
#include "geo/window.h"

#define ATLAS_MAX_FOOTPRINT_M 10000.0

/* A scene on one sheet. */
typedef struct
{
  Window crop;
  Window vehicle; /* the pixel that it stands in */
} Print;

typedef struct
{
  double east_m, north_m;
  int sheet; /* of geo/globe.h, or 0 on the one map */
} Spot;

typedef struct
{
  const SceneSet *set;
  gboolean on_globe;
  guint placed, windowed; /* scenes with a position, and those of them with a crop window of their own */
  double pixel_m;
  gint64 size_px;

  /* By row. */
  Point *points;
  Spot *spots;
  guint *first_print; /* its own, before those as a guest; one more ends the last row's */

  GArray *prints;
} Atlas;

/* Of scenes that `locate` has placed, or of a dataset without a map. */
Atlas *atlas_of_dataset (const SceneSet *set, gint64 crop_size_px, double crop_gsd_m);

/* Of anyone's table, with pixels of a millimetre. Its one map is that of utm_e and utm_n, unless latitude and longitude
 * show that these are of several zones, or else `crs`, where that is given and true to scale. Fails if a window does
 * not hold its vehicle. Scenes that the table gives in one form may gain the other. */
Atlas *atlas_of_table (SceneSet *set, double footprint_m, const char *crs, GError **error);

void atlas_free (Atlas *atlas);

static inline gboolean
atlas_has (const Atlas *atlas, gsize row)
{
  return atlas->first_print[row + 1] > atlas->first_print[row];
}

static inline double
atlas_footprint_m (const Atlas *atlas)
{
  return (double)atlas->size_px * atlas->pixel_m;
}

/* To the micrometre, so that scenes which a table has 5 m apart are within 5 m. */
double atlas_distance_m (const Atlas *atlas, gsize row, gsize other_row);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Atlas, atlas_free)
