/* GPS time, which counts from 1980-01-06 and runs ahead of UTC by the leap seconds since then: 18 from 2017 on. */
#pragma once

#include "base/utc.h"

#define GPS_EPOCH_NS (315964800 * NS_PER_S) /* as Unix counts */
#define NS_PER_DAY (86400 * NS_PER_S)
#define NS_PER_WEEK (7 * NS_PER_DAY)

/* `clock_ns` is the date and time that a GPS clock shows, counted from 1970 as if it were UTC. An inserted leap second
 * repeats the second before it. */
gint64 utc_from_gps_clock (gint64 clock_ns);

/* What a GPS clock shows at a time into a week. FALSE unless that is a plausible time of a recording. */
gboolean gps_clock_from_week (gint64 week, gint64 into_week_ns, gint64 *clock_ns);
