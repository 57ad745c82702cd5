#include "ingest/datum.h"

#include "base/error.h"

#include <math.h>
#include <proj.h>
#include <proj_experimental.h>
#include <string.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PJ, proj_destroy)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PJ_CONTEXT, proj_context_destroy)

struct DatumShift
{
  PJ_CONTEXT *context;
  PJ *candidates; /* longitude and latitude in, the same out; NULL within one datum */
  char *name;
  gboolean drifts;
};

static PJ_CONTEXT *
quiet_context (void)
{
  PJ_CONTEXT *context = proj_context_create ();
  proj_log_level (context, PJ_LOG_NONE);
  return context;
}

/* The system of latitude and longitude, in degrees, on which `crs` rests. */
static PJ *
open_datum (PJ_CONTEXT *context, const char *crs, gboolean *projected, GError **error)
{
  g_autoptr (PJ) system = proj_create (context, crs);
  PJ_TYPE type = system ? proj_get_type (system) : PJ_TYPE_UNKNOWN;
  *projected = type == PJ_TYPE_PROJECTED_CRS;
  if (!*projected && type != PJ_TYPE_GEOGRAPHIC_2D_CRS && type != PJ_TYPE_GEOGRAPHIC_3D_CRS)
    {
      error_set (error, "PROJ knows no such map, nor such latitudes and longitudes; name a system like EPSG:25832, or "
                        "EPSG:9000 for ITRF2014");
      return NULL;
    }
  g_autoptr (PJ) datum = proj_crs_get_geodetic_crs (context, system);
  return proj_crs_demote_to_2D (context, NULL, datum);
}

gboolean
datum_check_crs (const char *crs, gboolean *projected, GError **error)
{
  g_autoptr (PJ_CONTEXT) context = quiet_context ();
  g_autoptr (PJ) datum = open_datum (context, crs, projected, error);
  return datum != NULL;
}

static gboolean
set_up (DatumShift *shift, const char *from_crs, const char *to_crs, GError **error)
{
  gboolean projected;
  g_autoptr (PJ) from = open_datum (shift->context, from_crs, &projected, error);
  g_autoptr (PJ) to = from ? open_datum (shift->context, to_crs, &projected, error) : NULL;
  if (!to)
    return FALSE;
  if (proj_is_equivalent_to (from, to, PJ_COMP_EQUIVALENT_EXCEPT_AXIS_ORDER_GEOGCRS))
    return TRUE;

  /* Where it knows no transformation, PROJ would copy the numbers, which may be hundreds of metres wrong. */
  const char *const exact_only[] = { "ALLOW_BALLPARK=NO", NULL };
  g_autoptr (PJ) candidates = proj_create_crs_to_crs_from_pj (shift->context, from, to, NULL, exact_only);
  shift->candidates = candidates ? proj_normalize_for_visualization (shift->context, candidates) : NULL;
  return shift->candidates
         || fail (error,
                  "PROJ knows no transformation from %s to the dataset's %s; leave --crs out if they are the same",
                  proj_get_name (from), proj_get_name (to));
}

DatumShift *
datum_shift_new (const char *from_crs, const char *to_crs, GError **error)
{
  g_autoptr (DatumShift) shift = g_new0 (DatumShift, 1);
  shift->context = quiet_context ();
  return set_up (shift, from_crs, to_crs, error) ? g_steal_pointer (&shift) : NULL;
}

void
datum_shift_free (DatumShift *shift)
{
  proj_destroy (shift->candidates);
  proj_context_destroy (shift->context);
  g_free (shift->name);
  g_free (shift);
}

gboolean
datum_shift_is_needed (const DatumShift *shift)
{
  return shift->candidates != NULL;
}

static void
note_transformation (DatumShift *shift)
{
  g_autoptr (PJ) used = proj_trans_get_last_used_operation (shift->candidates);
  const char *steps = proj_as_proj_string (shift->context, used, PJ_PROJ_5, NULL);
  shift->drifts = steps && strstr (steps, "t_epoch");
  shift->name = g_strdup (proj_get_name (used));
}

gboolean
datum_shift_apply (DatumShift *shift, double epoch_year, double *lat, double *lon, GError **error)
{
  PJ_COORD given = proj_coord (*lon, *lat, 0, isnan (epoch_year) ? HUGE_VAL : epoch_year);
  PJ_XY shifted = proj_trans (shift->candidates, PJ_FWD, given).xy;
  if (!isfinite (shifted.x) || !isfinite (shifted.y))
    return fail (error, "PROJ cannot bring latitude %.5f, longitude %.5f into the dataset's datum; check --crs", *lat,
                 *lon);
  if (!shift->name)
    note_transformation (shift);
  if (shift->drifts && isnan (epoch_year))
    return fail (error, "the datum of --crs drifts against the dataset's, and a position has no time; give --epoch");
  *lon = shifted.x;
  *lat = shifted.y;
  return TRUE;
}

const char *
datum_shift_name (const DatumShift *shift)
{
  return shift->name;
}
