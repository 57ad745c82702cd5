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
static Mounting
mounting_from_angles (const double values[6])
{
  double sr = sin (values[3] * RAD_PER_DEG / 2), cr = cos (values[3] * RAD_PER_DEG / 2);
  double sp = sin (values[4] * RAD_PER_DEG / 2), cp = cos (values[4] * RAD_PER_DEG / 2);
  double sy = sin (values[5] * RAD_PER_DEG / 2), cy = cos (values[5] * RAD_PER_DEG / 2);
  return (Mounting){ { values[0], values[1], values[2] },
                     { sr * cp * cy - cr * sp * sy, cr * sp * cy + sr * cp * sy, cr * cp * sy - sr * sp * cy,
                       cr * cp * cy + sr * sp * sy } };
}

gboolean
mounting_parse (const char *text, Mounting *mounting, GError **error)
{
  g_auto (GStrv) parts = g_strsplit (text, ",", -1);
  if (g_strv_length (parts) != STORED_NUMBERS)
    {
      double values[6];
      if (!settings_parse_mounting (text, values, error))
        return FALSE;
      *mounting = mounting_from_angles (values);
      return TRUE;
    }
  for (int i = 0; i < STORED_NUMBERS; i++)
    if (!text_to_double (parts[i], i < 3 ? &mounting->translation_m[i] : &mounting->rotation_xyzw[i - 3]))
      return fail (error, "a bag gives the LiDAR the mounting %s, which is none; take it out with `gooseprep remove`",
                   text);
  return TRUE;
}

void
mounting_apply (const Mounting *mounting, float (*points)[4], gsize count)
{
  const double *q = mounting->rotation_xyzw, x = q[0], y = q[1], z = q[2], w = q[3];
  const double s = 2 / (x * x + y * y + z * z + w * w);
  const double rotation[3][3] = { { 1 - s * (y * y + z * z), s * (x * y - z * w), s * (x * z + y * w) },
                                  { s * (x * y + z * w), 1 - s * (x * x + z * z), s * (y * z - x * w) },
                                  { s * (x * z - y * w), s * (y * z + x * w), 1 - s * (x * x + y * y) } };
  for (gsize i = 0; i < count; i++)
    {
      const double from[3] = { points[i][0], points[i][1], points[i][2] };
      for (int axis = 0; axis < 3; axis++)
        points[i][axis] = (float)(rotation[axis][0] * from[0] + rotation[axis][1] * from[1]
                                  + rotation[axis][2] * from[2] + mounting->translation_m[axis]);
    }
}
