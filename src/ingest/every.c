#include "ingest/every.h"

#include "base/error.h"
#include "base/json.h"
#include "base/utc.h"
#include "ingest/bag-frames.h"
#include "ingest/survey.h"
#include "ingest/track.h"

/* A longer gap between a track's fixes is left to other tracks. */
#define COVER_REACH_NS (5 * NS_PER_S)
#define MAX_SCENES_PER_TRACK 1000000

typedef struct
{
  Intake *intake;
  const IngestOptions *options;
  const SourceList *sources;
  const GArray *tracks;               /* SourceTrack */
  GPtrArray *bags_done, *tracks_done; /* BagRecord and Track: their times have scenes */
} Sampling;

static gboolean
bags_cover (const GPtrArray *bags, gint64 from_ns, gint64 to_ns)
{
  for (guint i = 0; i < bags->len; i++)
    {
      const BagRecord *bag = bags->pdata[i];
      if (bag->first_ns <= to_ns && from_ns <= bag->last_ns)
        return TRUE;
    }
  return FALSE;
}

static gboolean
tracks_cover (Manifest *manifest, const GPtrArray *tracks, gint64 time_ns, gboolean *covered, GError **error)
{
  Fix around[2];
  *covered = FALSE;
  for (guint i = 0; i < tracks->len && !*covered; i++)
    if (!manifest_fixes_around (manifest, tracks->pdata[i], time_ns, COVER_REACH_NS, FALSE, around, covered, error))
      return FALSE;
  return TRUE;
}

/* Appends the steps along a part of a track that the tracks in `done` do not cover, and adds it to them. */
static gboolean
step_along (const Sampling *sampling, const Track *track, gint64 from_ns, gint64 to_ns, GPtrArray *done, GArray *wanted,
            GError **error)
{
  Manifest *manifest = sampling->intake->manifest;
  g_autoptr (LogTrack) part = track_new (&(TrackInfo){ .name = "" });
  g_autoptr (GArray) times_ns = g_array_new (FALSE, FALSE, sizeof (gint64));
  if (!manifest_load_fixes (manifest, track->id, from_ns, to_ns, part->fixes, error))
    return FALSE;
  if (part->fixes->len > 0)
    track_sample (part, sampling->options->every_m, sampling->options->every_ns, times_ns);
  if (times_ns->len > MAX_SCENES_PER_TRACK)
    return fail (error, "--every %s makes more than the limit of %s scenes along one track; take longer steps",
                 sampling->options->text.every, text_count (MAX_SCENES_PER_TRACK).text);
  for (guint i = 0; i < times_ns->len; i++)
    {
      WantedScene scene = { .time_ns = g_array_index (times_ns, gint64, i) };
      gboolean covered;
      if (!tracks_cover (manifest, done, scene.time_ns, &covered, error))
        return FALSE;
      if (!covered)
        g_array_append_val (wanted, scene);
    }
  g_ptr_array_add (done, (gpointer)track);
  return TRUE;
}

static void
note_scenes (const Sampling *sampling, const Source *source, guint count)
{
  context_note (sampling->intake->context, "ingest: %s: %s scene%s, one every %s", source->place,
                text_count (count).text, text_plural (count), sampling->options->text.every);
}

static gboolean
sample_track (const Sampling *sampling, const SourceTrack *each, GError **error)
{
  const Track *track = &each->track;
  const Source *source = source_list_find (sampling->sources, each->source_id);
  if (bags_cover (sampling->bags_done, track->first_ns, track->last_ns))
    return TRUE;
  g_autoptr (GArray) wanted = g_array_new (FALSE, FALSE, sizeof (WantedScene));
  if (!step_along (sampling, track, track->first_ns, track->last_ns, sampling->tracks_done, wanted, error))
    return fail_in (error, "%s: ", source->place);

  g_autofree char *drive = place_stem (source->place);
  for (guint i = 0; i < wanted->len; i++)
    {
      gint64 time_ns = g_array_index (wanted, WantedScene, i).time_ns;
      g_autofree char *scene_id = g_strdup_printf ("%" G_GINT64_FORMAT, time_ns);
      if (!manifest_add_timed_scene (sampling->intake->manifest, source->id, scene_id, time_ns, drive, error))
        return FALSE;
    }
  note_scenes (sampling, source, wanted->len);
  return TRUE;
}

static int
compare_wanted (gconstpointer a, gconstpointer b)
{
  gint64 one = ((const WantedScene *)a)->time_ns, other = ((const WantedScene *)b)->time_ns;
  return (one > other) - (one < other);
}

static gboolean
step_through_bag (const Sampling *sampling, const BagRecord *bag, GArray *wanted, GError **error)
{
  g_autoptr (GPtrArray) done = g_ptr_array_new ();
  for (guint i = 0; i < sampling->tracks->len; i++)
    {
      const Track *track = &g_array_index (sampling->tracks, SourceTrack, i).track;
      if (track->first_ns <= bag->last_ns && bag->first_ns <= track->last_ns
          && !step_along (sampling, track, bag->first_ns, bag->last_ns, done, wanted, error))
        return FALSE;
    }
  g_array_sort (wanted, compare_wanted);
  return wanted->len > 0
         || fail (error,
                  "no position is known for its time, so there is no distance to step along; name its log in the "
                  "same command, or step by time, as in --every 2s");
}

typedef struct
{
  const Sampling *sampling;
  const char *drive;
  GHashTable *scene_ids;
} BagSampling;

static gboolean
take_frame (const FrameRecord *frame, gpointer data, GError **error)
{
  BagSampling *state = data;
  Manifest *manifest = state->sampling->intake->manifest;
  if (bags_cover (state->sampling->bags_done, frame->time_ns, frame->time_ns))
    return TRUE;
  if (g_hash_table_add (state->scene_ids, g_strdup (frame->scene_id))
      && (!manifest_add_timed_scene (manifest, frame->source_id, frame->scene_id, frame->time_ns, state->drive, error)
          || !manifest_add_bag_visit (manifest, frame->bag_id, frame->scene_id, error)))
    return FALSE;
  return manifest_add_frame (manifest, frame, error);
}

static gboolean
sample_bag (const Sampling *sampling, const BagRecord *bag, GError **error)
{
  const Source *source = source_list_find (sampling->sources, bag->source_id);
  g_autoptr (GArray) wanted = sampling->options->every_m > 0 ? g_array_new (FALSE, FALSE, sizeof (WantedScene)) : NULL;
  if (wanted && !step_through_bag (sampling, bag, wanted, error))
    return fail_in (error, "%s: ", source->place);

  g_autofree char *drive = place_stem (*bag->member ? bag->member : source->place);
  g_autoptr (GHashTable) scene_ids = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  BagSampling state = { sampling, drive, scene_ids };
  BagRequest request = { wanted, sampling->options->every_ns, take_frame, &state };
  if (!bag_read_frames (sampling->intake, source, bag, &request, error))
    return FALSE;
  if (g_hash_table_size (scene_ids) > 0)
    g_ptr_array_add (sampling->bags_done, (gpointer)bag);
  note_scenes (sampling, source, g_hash_table_size (scene_ids));
  return TRUE;
}

static char *
step_of (const Source *source)
{
  g_autoptr (json_object) stored = json_tokener_parse (source->options);
  return g_strdup (json_object_get_string (json_object_object_get (stored, "every")));
}

typedef enum
{
  TURN_NEVER, /* it has another step, or none */
  TURN_EARLIER,
  TURN_NOW,
} Turn;

static Turn
turn_of (const Sampling *sampling, GHashTable *fresh, gint64 source_id)
{
  g_autofree char *step = step_of (source_list_find (sampling->sources, source_id));
  if (g_strcmp0 (step, sampling->options->text.every) != 0)
    return TURN_NEVER;
  return g_hash_table_contains (fresh, GSIZE_TO_POINTER (source_id)) ? TURN_NOW : TURN_EARLIER;
}

static gboolean
take_turns (const Sampling *sampling, GHashTable *fresh, const GArray *bags, Turn turn, GError **error)
{
  for (guint i = 0; i < bags->len; i++)
    {
      BagRecord *bag = &g_array_index (bags, BagRecord, i);
      if (!bag->has_frames || turn_of (sampling, fresh, bag->source_id) != turn)
        continue;
      if (turn == TURN_EARLIER)
        g_ptr_array_add (sampling->bags_done, bag);
      else if (!sample_bag (sampling, bag, error))
        return FALSE;
    }
  for (guint i = 0; i < sampling->tracks->len; i++)
    {
      SourceTrack *each = &g_array_index (sampling->tracks, SourceTrack, i);
      if (turn_of (sampling, fresh, each->source_id) != turn)
        continue;
      if (turn == TURN_EARLIER)
        g_ptr_array_add (sampling->tracks_done, &each->track);
      else if (!sample_track (sampling, each, error))
        return FALSE;
    }
  return TRUE;
}

/* Makes the scenes of all fresh sources that have the step of this one. */
static gboolean
sample_alike (Intake *intake, const SourceList *sources, const Source *source, GHashTable *fresh, GError **error)
{
  g_auto (IngestOptions) options = { 0 };
  if (!intake_load_options (intake, source->options, &options, error))
    return FALSE;
  g_autoptr (GArray) tracks = manifest_list_source_tracks (intake->manifest, error);
  g_autoptr (GArray) bags = tracks ? manifest_list_bags (intake->manifest, error) : NULL;
  g_autoptr (GPtrArray) bags_done = g_ptr_array_new ();
  g_autoptr (GPtrArray) tracks_done = g_ptr_array_new ();
  const Sampling sampling = { intake, &options, sources, tracks, bags_done, tracks_done };
  if (bags && tracks->len + bags->len == 0)
    context_warn (intake->context, "--every makes scenes along logs and bags, and there are none");
  return bags && take_turns (&sampling, fresh, bags, TURN_EARLIER, error)
         && take_turns (&sampling, fresh, bags, TURN_NOW, error);
}

gboolean
every_make_scenes (Intake *intake, GHashTable *fresh, GError **error)
{
  g_autoptr (SourceList) sources = manifest_list_sources (intake->manifest, error);
  g_autoptr (GHashTable) steps = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  for (gsize i = 0; sources && i < sources->count; i++)
    {
      const Source *source = &sources->sources[i];
      char *step = g_hash_table_contains (fresh, GSIZE_TO_POINTER (source->id)) ? step_of (source) : NULL;
      if (step && g_hash_table_add (steps, step) && !sample_alike (intake, sources, source, fresh, error))
        return FALSE;
    }
  return sources != NULL;
}
