#include "ingest/mounting.h"

#include "base/error.h"
#include "geo/heading.h"
#include "manifest/settings.h"

enum
{
  STORED_NUMBERS = 7
};

char *
mounting_spell (const Mounting *mounting)
{
  GString *text = g_string_new (NULL);
  for (int i = 0; i < STORED_NUMBERS; i++)
    g_string_append_printf (text, "%s%s", i ? "," : "",
                            text_decimal (i < 3 ? mounting->translation_m[i] : mounting->rotation_xyzw[i - 3], 0).text);
  return g_string_free (text, FALSE);
}

/* Roll about x, then pitch about y, then yaw about z, all about the vehicle's axes. */
static Transform
transform_from_angles (const double values[6])
{
  double roll = values[3] * RAD_PER_DEG / 2, pitch = values[4] * RAD_PER_DEG / 2, yaw = values[5] * RAD_PER_DEG / 2;
  Transform rolled = { .rotation = { .x = sin (roll), .w = cos (roll) } };
  Transform pitched = { .rotation = { .y = sin (pitch), .w = cos (pitch) } };
  Transform placed = { { values[0], values[1], values[2] }, { .z = sin (yaw), .w = cos (yaw) } };
  return transform_compose (placed, transform_compose (pitched, rolled));
}

gboolean
mounting_parse (const char *text, Transform *vehicle_from_sensor, GError **error)
{
  g_auto (GStrv) parts = g_strsplit (text, ",", -1);
  double values[STORED_NUMBERS];
  if (g_strv_length (parts) != STORED_NUMBERS)
    {
      if (!settings_parse_mounting (text, values, error))
        return FALSE;
      *vehicle_from_sensor = transform_from_angles (values);
      return TRUE;
    }
  for (int i = 0; i < STORED_NUMBERS; i++)
    if (!text_to_double (parts[i], &values[i]))
      values[i] = NAN;
  *vehicle_from_sensor
      = (Transform){ { values[0], values[1], values[2] }, { values[3], values[4], values[5], values[6] } };
  return transform_normalise (vehicle_from_sensor)
         || fail (error, "a bag gives the LiDAR the mounting %s, which is none; take it out with `gooseprep remove`",
                  text);
}

void
mounting_apply (const Transform *vehicle_from_sensor, float (*points)[4], gsize count)
{
  for (gsize i = 0; i < count; i++)
    {
      Vector point_m = transform_point (vehicle_from_sensor, (Vector){ points[i][0], points[i][1], points[i][2] });
      points[i][0] = (float)point_m.x;
      points[i][1] = (float)point_m.y;
      points[i][2] = (float)point_m.z;
    }
}
