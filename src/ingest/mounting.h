/* Bringing a sweep from its sensor's frame into the vehicle's. */
#pragma once

#include "formats/format.h"

/* As the manifest stores it: seven numbers, separated by commas. */
char *mounting_spell (const Mounting *mounting);

/* Reads that, or the six numbers of the setting lidar.mounting. */
gboolean mounting_parse (const char *text, Mounting *mounting, GError **error);

/* `points` are x, y, z and intensity. */
void mounting_apply (const Mounting *mounting, float (*points)[4], gsize count);
