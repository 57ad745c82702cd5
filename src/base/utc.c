#include "base/utc.h"

#include <time.h>

static struct tm
calendar (gint64 time_ns)
{
  time_t seconds = time_ns / NS_PER_S - (time_ns % NS_PER_S < 0);
  struct tm fields;
  gmtime_r (&seconds, &fields);
  return fields;
}

UtcText
utc_date (gint64 time_ns)
{
  struct tm fields = calendar (time_ns);
  UtcText date;
  strftime (date.text, sizeof date.text, "%F", &fields);
  return date;
}

UtcText
utc_date_time (gint64 time_ns)
{
  struct tm fields = calendar (time_ns);
  UtcText date_time;
  strftime (date_time.text, sizeof date_time.text, "%F %T UTC", &fields);
  return date_time;
}

gboolean
utc_is_plausible (gint64 time_ns)
{
  return time_ns >= START_OF_1990_NS && time_ns < START_OF_2100_NS;
}

gboolean
utc_from_scene_id (const char *scene_id, gint64 *time_ns)
{
  return g_ascii_string_to_signed (scene_id, 10, START_OF_1990_NS, START_OF_2100_NS - 1, time_ns, NULL);
}
