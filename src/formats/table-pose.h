/* Positions and headings in a table, for logs and scenes alike. */
#pragma once

#include "formats/table.h"
#include "geo/projection.h"

/* A column of angles or lengths. */
typedef struct
{
  int column;
  double factor; /* into degrees or metres */
  gboolean unit_stated;
} Measure;

gboolean table_find_angle (Table *table, const char *role, Measure *angle, GError **error);

/* A heading of up to a turn either way, in degrees and not wrapped; NaN if it is missing. */
gboolean table_heading (const Table *table, const Measure *heading, double *heading_deg, GError **error);

typedef struct
{
  Measure first, second;      /* latitude and longitude, or else east and north */
  int north_south, east_west; /* hemispheres in columns of their own */
  Projection *projection;     /* of east and north */
} PositionColumns;

/* Whether the table has at least half of a position. */
gboolean table_has_position (const Table *table);

/* For a probe: whether the first row has two numbers, which might be a position under unknown names. */
gboolean table_starts_with_numbers (Table *table);

/* Latitude and longitude, or else map coordinates with --crs. Fails if there are neither. */
gboolean table_find_position (Table *table, PositionColumns *columns, GError **error);

/* gnss_lat and gnss_lon, which the table may lack. */
gboolean table_find_gnss_position (Table *table, PositionColumns *columns, GError **error);

/* In degrees; both NaN if it is missing, or 0 and 0 as receivers write without a fix. */
gboolean table_position (const Table *table, const PositionColumns *columns, double *lat, double *lon, GError **error);

/* The roles "quality" and "accuracy", or the accuracy's two components. */
typedef struct
{
  int quality;
  Measure accuracy, accuracy_north, accuracy_east;
} TrustColumns;

gboolean table_find_trust (Table *table, TrustColumns *columns, GError **error);
gboolean table_accuracy (const Table *table, const TrustColumns *columns, double *accuracy_m, GError **error);

/* FALSE if the row says that it has no fix. */
gboolean table_quality (const Table *table, const TrustColumns *columns, FixQuality *quality);

/* Explains that a yaw column needs --column, unless it has been given. */
gboolean table_check_yaw (const Table *table, GError **error);

void position_columns_clear (PositionColumns *columns);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (PositionColumns, position_columns_clear)
