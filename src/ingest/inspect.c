#include "ingest/inspect.h"

#include "base/error.h"
#include "base/utc.h"

static void
describe_span (json_object *description, gint64 first_ns, gint64 last_ns)
{
  json_set_integer (description, "first_ns", first_ns);
  json_set_integer (description, "last_ns", last_ns);
}

static void
describe_north (const Track *track, json_object *description)
{
  static const char *const names[] = { [NORTH_AUTO] = NULL, [NORTH_TRUE] = "true", [NORTH_GRID] = "grid" };
  gboolean doubtful;
  g_autofree char *summary = track_describe_north (track, &doubtful);
  json_set_text (description, "taken", names[track->north]);
  json_set_text (description, "evidence", names[track->check.evidence]);
  json_set_integer (description, "straights", track->check.straights);
  json_set_real (description, "offset_deg", track->check.offset_deg, 3);
  json_set_real (description, "convergence_deg", track->check.convergence_deg, 3);
  json_set_text (description, "summary", summary);
}

static void
describe_track (const Track *track, json_object *description)
{
  guint count = track->fixes->len;
  json_set_text (description, "name", track->name);
  json_set_text (description, "kind", track->kind == TRACK_INS ? "ins" : "gnss");
  json_set_integer (description, "fixes", count);
  json_set_integer (description, "rows_without_fix", (gint64)track->rows_without_fix);
  json_set_integer (description, "repeated_times", track->repeats);
  if (count == 0)
    return;

  describe_span (description, track_fix (track, 0)->time_ns, track_fix (track, count - 1)->time_ns);
  json_set_real (description, "first_lat", track_fix (track, 0)->lat, 9);
  json_set_real (description, "first_lon", track_fix (track, 0)->lon, 9);
  gint64 by_quality[FIX_RTK_FIXED + 1] = { 0 }, longest_gap_ns = 0;
  for (guint i = 0; i < count; i++)
    {
      by_quality[track_fix (track, i)->quality]++;
      if (i > 0)
        longest_gap_ns = MAX (longest_gap_ns, track_fix (track, i)->time_ns - track_fix (track, i - 1)->time_ns);
    }
  json_set_real (description, "longest_gap_s", (double)longest_gap_ns / NS_PER_S, 3);
  json_object *quality = json_add_object (description, "quality");
  for (FixQuality each = FIX_OTHER; each <= FIX_RTK_FIXED; each++)
    json_set_integer (quality, fix_quality_name (each), by_quality[each]);
  if (track->has_headings)
    describe_north (track, json_add_object (description, "north"));
}

static void
describe_columns (const SceneSet *set, json_object *names)
{
  for (const SceneColumn *column = scene_columns; column < scene_columns + SCENE_COLUMNS; column++)
    for (gsize row = 0; row < set->count; row++)
      if (scene_knows (&set->scenes[row], column))
        {
          json_object_array_add (names, json_text (column->name));
          break;
        }
  for (guint i = 0; i < set->label_names->len; i++)
    json_object_array_add (names, json_text (set->label_names->pdata[i]));
}

void
inspect_describe (const Contents *contents, const InputFormat *format, json_object *description)
{
  json_set_text (description, "name", contents->name);
  json_set_text (description, "kind", input_kind_name (format->kind));
  json_set_text (description, "format", format->name);
  json_set_integer (description, "fixes", 0);
  json_set_integer (description, "scenes", (gint64)contents->scenes->count);
  json_set_integer (description, "labels", contents->labels->len);
  describe_columns (contents->scenes, json_add_array (description, "columns"));

  gint64 fixes = 0;
  json_object *tracks = json_add_array (description, "tracks");
  for (guint i = 0; i < contents->tracks->len; i++)
    {
      const Track *track = contents->tracks->pdata[i];
      describe_track (track, json_append_object (tracks));
      fixes += track->fixes->len;
    }
  json_set_integer (description, "fixes", fixes);
  if (contents->has_frames)
    describe_span (json_add_object (description, "frames"), contents->first_frame_ns, contents->last_frame_ns);
  json_set_boolean (description, "lidar_mounting", contents->has_mounting);

  json_object *remarks = json_add_array (description, "remarks");
  for (guint i = 0; i < contents->remarks->len; i++)
    json_object_array_add (remarks, json_text (contents->remarks->pdata[i]));
}

gboolean
ingest_inspect (const char *place, const IngestOptions *options, InspectFunc func, gpointer data, GError **error)
{
  g_autoptr (Input) input = input_open (place, NULL, error);
  if (!input)
    return FALSE;
  const InputFormat *format = format_recognise (input, options->kind, &options->read);
  if (!format)
    return fail (error, "%s: this is no log, bag or table that gooseprep knows", place);
  g_autoptr (Contents) contents = contents_read (input, format, options, error);
  if (contents)
    func (contents, format, data);
  return contents != NULL;
}
