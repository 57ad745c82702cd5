/* Bringing a sweep from its sensor's frame into the vehicle's. */
#pragma once

#include "formats/format.h"
#include "geo/transform.h"

/* As the manifest stores it: seven numbers, separated by commas. */
char *mounting_spell (const Mounting *mounting);

/* Reads that, or the six numbers of the setting lidar.mounting. */
gboolean mounting_parse (const char *text, Transform *vehicle_from_sensor, GError **error);

/* `points` are x, y, z and intensity. */
void mounting_apply (const Transform *vehicle_from_sensor, float (*points)[4], gsize count);
