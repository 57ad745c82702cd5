#include "split/roster.h"

#include "base/error.h"
#include "manifest/scenes.h"

#include <string.h>

static void
place_windows (Roster *roster)
{
  const Settings *settings = roster->settings;
  roster->windows = g_new0 (Window, roster->count);
  if (!settings_have_map (settings))
    return;
  roster->size_px = settings->crop_size_px;
  roster->reach_px = roster->size_px + (gint64)ceil (settings->split_buffer_m / settings->crop_gsd_m - 1e-6);
  for (guint row = 0; row < roster->count; row++)
    {
      const Scene *scene = &roster->set->scenes[row];
      if (roster_takes_part (roster, row))
        roster->windows[row] = window_at (scene->tile_utm_e0, scene->tile_utm_n0, settings->crop_gsd_m);
    }
}

/* A sequence belongs to the day on which it starts, so that neither midnight nor a frame with a bad clock parts it. */
static GHashTable *
days_of_sequences (const SceneSet *set)
{
  GHashTable *days = g_hash_table_new (g_str_hash, g_str_equal);
  for (const Scene *scene = set->scenes; scene < set->scenes + set->count; scene++)
    {
      const char *sequence = scene_set_label (set, scene, "sequence");
      if (sequence && scene->date && !g_hash_table_contains (days, sequence))
        g_hash_table_insert (days, (gpointer)sequence, (gpointer)scene->date);
    }
  return days;
}

static const char *
group_name (const SceneSet *set, const Scene *scene, const char *kind, GHashTable *days)
{
  if (g_str_equal (kind, "cell"))
    return scene->cell;
  if (g_str_equal (kind, "drive"))
    return scene->drive;
  const char *sequence = scene_set_label (set, scene, "sequence");
  if (!days)
    return sequence;
  if (!sequence)
    return scene->date;
  const char *day = g_hash_table_lookup (days, sequence);
  return day ? day : sequence;
}

static void
form_groups (Roster *roster)
{
  const Settings *settings = roster->settings;
  const char *kind = settings->split_group;
  roster->grouping
      = g_str_equal (kind, "cell")
            ? g_strdup_printf ("cell %s m %s", text_decimal (settings->split_cell_m, 0).text, settings->crs)
            : g_strdup (kind);
  roster->group_names = g_ptr_array_new ();
  roster->groups = g_new (guint, roster->count);

  g_autoptr (GHashTable) days = g_str_equal (kind, "day") ? days_of_sequences (roster->set) : NULL;
  g_autoptr (GHashTable) numbers = g_hash_table_new (g_str_hash, g_str_equal);
  for (guint row = 0; row < roster->count; row++)
    {
      const char *name = group_name (roster->set, &roster->set->scenes[row], kind, days);
      gpointer number = GUINT_TO_POINTER (NO_GROUP);
      if (name && roster_takes_part (roster, row) && !g_hash_table_lookup_extended (numbers, name, NULL, &number))
        {
          number = GUINT_TO_POINTER (roster->group_names->len);
          g_hash_table_insert (numbers, (gpointer)name, number);
          g_ptr_array_add (roster->group_names, (gpointer)name);
        }
      roster->groups[row] = GPOINTER_TO_UINT (number);
    }
}

Roster *
roster_load (Manifest *manifest, gint64 generation, GError **error)
{
  SceneSet *set = manifest_load_scenes (manifest, SCENES_LOCATED, error);
  if (!set)
    return NULL;
  g_autoptr (Roster) roster = g_new (Roster, 1);
  *roster = (Roster){
    .settings = manifest_settings (manifest),
    .set = set,
    .count = (guint)set->count,
    .assignments = g_new (Assignment, set->count),
  };
  place_windows (roster);
  form_groups (roster);
  return manifest_load_assignments (manifest, generation, set, roster->assignments, error) ? g_steal_pointer (&roster)
                                                                                           : NULL;
}

void
roster_free (Roster *roster)
{
  g_free (roster->groups);
  g_ptr_array_unref (roster->group_names);
  g_free (roster->grouping);
  g_free (roster->windows);
  g_free (roster->assignments);
  scene_set_free (roster->set);
  g_free (roster);
}

OverlapIndex *
roster_index (const Roster *roster, gint64 reach_px)
{
  g_autofree guint8 *marks = g_new (guint8, roster->count);
  for (guint row = 0; row < roster->count; row++)
    marks[row] = split_bit (roster_kept_in (roster, row));
  return overlap_index_new (roster->windows, marks, roster->count, reach_px);
}

guint8 *
roster_group_splits (const Roster *roster)
{
  guint8 *splits = g_new0 (guint8, roster->group_names->len + 1);
  for (guint row = 0; row < roster->count; row++)
    if (roster->groups[row] != NO_GROUP)
      splits[roster->groups[row]] |= split_bit (roster_kept_in (roster, row));
  return splits;
}

/* A scene's assignment, with what it leaks now. */
static Assignment
with_leaks (const Roster *roster, const OverlapIndex *index, const guint8 *group_splits, guint row)
{
  Assignment assignment = roster->assignments[row];
  guint8 others = roster_kept_in (roster, row) == SPLIT_NONE ? 0 : splits_other_than (assignment.split);
  assignment.overlapped = overlap_marks (index, roster->windows[row], others);
  assignment.mixed = roster->groups[row] == NO_GROUP ? 0 : group_splits[roster->groups[row]] & others;
  return assignment;
}

void
roster_note_leaks (Roster *roster)
{
  g_autoptr (OverlapIndex) index = roster_index (roster, roster->reach_px);
  g_autofree guint8 *group_splits = roster_group_splits (roster);
  for (guint row = 0; row < roster->count; row++)
    roster->assignments[row] = with_leaks (roster, index, group_splits, row);
}

static char *
describe_leak (const Roster *roster, const OverlapIndex *index, guint row, guint8 overlapped, guint8 mixed)
{
  const Scene *scenes = roster->set->scenes;
  const char *split = split_name (roster->assignments[row].split);
  if (!overlapped)
    return g_strdup_printf ("%s %s would hold both %s and %s", roster->settings->split_group,
                            (const char *)roster->group_names->pdata[roster->groups[row]], split,
                            split_name ((Split)g_bit_nth_lsf (mixed, -1)));
  guint rival = overlap_find (index, roster->windows[row], overlapped);
  gboolean share = windows_overlap (roster->windows[row], roster->windows[rival], roster->size_px);
  return g_strdup_printf ("the crops of %s (%s) and %s (%s) would %s", scenes[row].scene_id, split,
                          scenes[rival].scene_id, split_name (roster->assignments[rival].split),
                          share ? "share pixels" : "be nearer than split.buffer");
}

gboolean
roster_check_leaks (const Roster *roster, GError **error)
{
  g_autoptr (OverlapIndex) index = roster_index (roster, roster->reach_px);
  g_autofree guint8 *group_splits = roster_group_splits (roster);
  g_autofree char *example = NULL;
  guint leaking = 0;
  for (guint row = 0; row < roster->count; row++)
    {
      Assignment now = with_leaks (roster, index, group_splits, row);
      guint8 overlapped = now.overlapped & (guint8)~roster->assignments[row].overlapped;
      guint8 mixed = now.mixed & (guint8)~roster->assignments[row].mixed;
      if ((overlapped || mixed) && leaking++ == 0)
        example = describe_leak (roster, index, row, overlapped, mixed);
    }
  return !leaking
         || fail (error, "%s assigned scene%s would leak: %s", text_count (leaking).text, text_plural (leaking),
                  example);
}
