/* Instants: int64 nanoseconds since 1970 in UTC, without leap seconds, as Unix counts them. */
#pragma once

#include <glib.h>

#define NS_PER_S G_GINT64_CONSTANT (1000000000)

typedef struct
{
  char text[32];
} UtcText;

/* 2022-07-07 */
UtcText utc_date (gint64 time_ns);

/* 2022-07-07 12:39:50 UTC, for messages. */
UtcText utc_date_time (gint64 time_ns);

#define START_OF_1990_NS (631152000 * NS_PER_S)
#define START_OF_2100_NS (4102444800 * NS_PER_S)

/* Whether a number can be the time of a recording: 1990 to 2100. A clock that counts from power-on cannot. */
gboolean utc_is_plausible (gint64 time_ns);

/* Reads a scene id that is a capture time in nanoseconds. */
gboolean utc_from_scene_id (const char *scene_id, gint64 *time_ns);
