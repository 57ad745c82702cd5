#include "formats/table-pose.h"

#include "formats/ncom-decoder.h"
#include "formats/number.h"
#include "geo/heading.h"

#include <string.h>

typedef struct
{
  const char *words;
  double factor;
} Unit;

static gboolean
find_measure (Table *table, const char *role, const Unit *units, Measure *measure, GError **error)
{
  *measure = (Measure){ .factor = 1 };
  if (!table_find (table, role, &measure->column, error))
    return FALSE;
  if (measure->column == TABLE_NO_COLUMN)
    return TRUE;
  g_auto (GStrv) words = g_strsplit (table_column (table, measure->column)->unit, " ", -1);
  for (char **word = words; *word; word++)
    for (const Unit *unit = units; unit->words; unit++)
      if (word_index (unit->words, *word) >= 0)
        *measure = (Measure){ measure->column, unit->factor, TRUE };
  return TRUE;
}

gboolean
table_find_angle (Table *table, const char *role, Measure *angle, GError **error)
{
  static const Unit units[]
      = { { "deg degree degrees grad", 1 }, { "rad radian radians", 1 / RAD_PER_DEG }, { "gon", 0.9 }, { NULL, 0 } };
  return find_measure (table, role, units, angle, error);
}

static gboolean
find_length (Table *table, const char *role, Measure *length, GError **error)
{
  static const Unit units[] = { { "km", 1000 }, { "cm", 0.01 }, { "mm", 0.001 }, { "ft", 0.3048 }, { NULL, 0 } };
  return find_measure (table, role, units, length, error);
}

static gboolean
read_measure (const Table *table, const Measure *measure, double *value, GError **error)
{
  *value = NAN;
  if (measure->column != TABLE_NO_COLUMN && !table_number (table, measure->column, value, error))
    return FALSE;
  *value *= measure->factor;
  return TRUE;
}

gboolean
table_heading (const Table *table, const Measure *heading, double *heading_deg, GError **error)
{
  const double turn_deg = 360.01; /* 2 pi may have been rounded up */
  return read_measure (table, heading, heading_deg, error)
         && (!(fabs (*heading_deg) > turn_deg)
             || fail_in_cell (table, heading->column, error,
                              "is no heading, being more than a full turn; correct it, or leave the cell empty"));
}

static gboolean
has_either (const Table *table, const char *role, const char *other_role)
{
  return table_has (table, role) || table_has (table, other_role);
}

gboolean
table_has_position (const Table *table)
{
  return has_either (table, "lat", "lon") || has_either (table, "utm_e", "utm_n")
         || (table_has (table, "x") && table_has (table, "y"));
}

gboolean
table_starts_with_numbers (Table *table)
{
  if (!table_next (table))
    return FALSE;
  int numbers = 0;
  double value;
  for (int column = 0; column < table_width (table); column++)
    numbers += table_number (table, column, &value, NULL) && !isnan (value);
  return numbers >= 2;
}

/* table_require words the message for a column that is missing. */
static gboolean
check_found (Table *table, const char *role, Measure *measure, GError **error)
{
  return measure->column != TABLE_NO_COLUMN || table_require (table, role, &measure->column, error);
}

static gboolean
find_map_position (Table *table, const char *east, const char *north, PositionColumns *columns, GError **error)
{
  const char *crs = table_options (table)->crs;
  columns->first.factor = columns->second.factor = 1; /* the system has its own unit */
  if (!table_require (table, east, &columns->first.column, error)
      || !table_require (table, north, &columns->second.column, error))
    return FALSE;
  if (!crs)
    return fail_in_row (table, error,
                        "the positions are map coordinates; name their system with --crs, as in --crs EPSG:25832, or "
                        "name columns of degrees with --column lat=NAME --column lon=NAME");
  columns->projection = projection_new (crs, error);
  return columns->projection != NULL;
}

gboolean
table_find_position (Table *table, PositionColumns *columns, GError **error)
{
  *columns = (PositionColumns){ .north_south = TABLE_NO_COLUMN, .east_west = TABLE_NO_COLUMN };
  if (table_was_told (table, "x") && table_has (table, "x"))
    return find_map_position (table, "x", "y", columns, error);
  if (!has_either (table, "lat", "lon") && has_either (table, "utm_e", "utm_n"))
    return find_map_position (table, "utm_e", "utm_n", columns, error);
  if (!has_either (table, "lat", "lon") && has_either (table, "x", "y"))
    return find_map_position (table, "x", "y", columns, error);

  /* "ns" alone is the number of satellites. */
  return table_find_angle (table, "lat", &columns->first, error) && check_found (table, "lat", &columns->first, error)
         && table_find_angle (table, "lon", &columns->second, error)
         && check_found (table, "lon", &columns->second, error)
         && (!table_has (table, "east_west")
             || (table_find (table, "east_west", &columns->east_west, error)
                 && table_find (table, "north_south", &columns->north_south, error)));
}

gboolean
table_find_gnss_position (Table *table, PositionColumns *columns, GError **error)
{
  *columns = (PositionColumns){ .north_south = TABLE_NO_COLUMN, .east_west = TABLE_NO_COLUMN };
  return table_find_angle (table, "gnss_lat", &columns->first, error)
         && table_find_angle (table, "gnss_lon", &columns->second, error);
}

void
position_columns_clear (PositionColumns *columns)
{
  g_clear_pointer (&columns->projection, projection_free);
}

static gboolean
check_degrees (const Table *table, const PositionColumns *columns, double lat, double lon, GError **error)
{
  if (fabs (lat) > 90 && fabs (lat) <= 180 && fabs (lon) <= 90)
    return fail_in_cell (table, columns->first.column, error,
                         "is no latitude, but could be a longitude: are the two swapped? Swap their names, in the "
                         "header or with --column lat=NAME --column lon=NAME");
  if (fabs (lat) > 90)
    return fail_in_cell (table, columns->first.column, error, "is no latitude; write degrees from -90 to 90");
  if (lon < -180 || lon > 360)
    return fail_in_cell (table, columns->second.column, error, "is no longitude; write degrees from -180 to 180");
  return TRUE;
}

gboolean
table_position (const Table *table, const PositionColumns *columns, double *lat, double *lon, GError **error)
{
  double first, second;
  *lat = *lon = NAN;
  if (!read_measure (table, &columns->first, &first, error) || !read_measure (table, &columns->second, &second, error))
    return FALSE;
  if (isnan (first) || isnan (second) || (first == 0 && second == 0))
    return TRUE;
  if (columns->projection)
    return projection_to_degrees (columns->projection, first, second, lat, lon)
           || fail_in_row (table, error, "the position lies outside the map of --crs %s; check both",
                           table_options (table)->crs);
  if (!check_degrees (table, columns, first, second, error))
    return FALSE;
  *lat = g_ascii_toupper (*table_cell (table, columns->north_south)) == 'S' ? -fabs (first) : first;
  *lon = g_ascii_toupper (*table_cell (table, columns->east_west)) == 'W' ? -fabs (second) : second;
  if (*lon > 180)
    *lon -= 360;
  return TRUE;
}

gboolean
table_find_trust (Table *table, TrustColumns *columns, GError **error)
{
  return table_find (table, "quality", &columns->quality, error)
         && find_length (table, "accuracy", &columns->accuracy, error)
         && find_length (table, "accuracy_north", &columns->accuracy_north, error)
         && find_length (table, "accuracy_east", &columns->accuracy_east, error);
}

gboolean
table_accuracy (const Table *table, const TrustColumns *columns, double *accuracy_m, GError **error)
{
  double north_m, east_m;
  if (!read_measure (table, &columns->accuracy, accuracy_m, error)
      || !read_measure (table, &columns->accuracy_north, &north_m, error)
      || !read_measure (table, &columns->accuracy_east, &east_m, error))
    return FALSE;
  if (isnan (*accuracy_m))
    *accuracy_m = hypot (north_m, east_m);
  if (!(*accuracy_m > 0 && isfinite (*accuracy_m))) /* loggers write 0 or -1 for unknown */
    *accuracy_m = NAN;
  return TRUE;
}

/* A number means what the column's name suggests: a mode of OxTS, RTKLIB's Q, a status of ROS, or else NMEA's quality.
 */
static gboolean
quality_from_code (const char *key, double code, FixQuality *quality)
{
  if (code < 0 || code > 255)
    return code > 0;
  if (g_str_has_suffix (key, "mode"))
    *quality = ncom_mode_quality ((guint)code); /* an INS has a position without GNSS too */
  else if (g_str_equal (key, "q"))
    *quality = code == 1 ? FIX_RTK_FIXED : code == 2 ? FIX_RTK_FLOAT : FIX_OTHER;
  else if (word_index ("fixtype postype fixstatus fieldstatusstatus fix", key) < 0)
    *quality = code == 4 ? FIX_RTK_FIXED : code == 5 ? FIX_RTK_FLOAT : FIX_OTHER;
  return code != 0 || g_str_has_suffix (key, "mode") || g_str_has_suffix (key, "status");
}

gboolean
table_quality (const Table *table, const TrustColumns *columns, FixQuality *quality)
{
  const char *cell = table_cell (table, columns->quality);
  double code;
  *quality = FIX_OTHER;
  if (!*cell)
    return TRUE;
  const char *key = table_column (table, columns->quality)->key;
  if (number_read (cell, &code))
    return quality_from_code (key, code, quality);
  if (strcasestr (cell, "float"))
    *quality = FIX_RTK_FLOAT;
  else if (strcasestr (cell, "integer") || strcasestr (cell, "_int") || g_ascii_strcasecmp (cell, "fixed") == 0
           || (strcasestr (cell, "rtk") && strcasestr (cell, "fix")))
    *quality = FIX_RTK_FIXED;
  return g_str_has_suffix (key, "mode")
         || (word_index ("none invalid nofix no_fix void", cell) < 0 && g_ascii_strcasecmp (cell, "no fix") != 0);
}

gboolean
table_check_yaw (const Table *table, GError **error)
{
  if (!table_has (table, "yaw") || table_was_told (table, "yaw") || table_was_told (table, "heading"))
    return TRUE;
  return fail_in_row (table, error,
                      "a yaw may count clockwise from north (say --column heading=yaw) or, as in ROS, anticlockwise "
                      "from east (say --column yaw=yaw); --column heading= does without it");
}
