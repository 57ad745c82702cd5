#include "base/error.h"
#include "manifest/files.h"
#include "manifest/scenes.h"
#include "manifest/settings.h"
#include "pipeline/audit-groups.h"
#include "pipeline/status.h"

/* Until `split` has run, the splits are those that a table gave. */
static SceneSet *
load_scenes (Manifest *manifest, GError **error)
{
  StageState located, split;
  if (!manifest_stage_state (manifest, STAGE_LOCATE, &located, error)
      || !manifest_stage_state (manifest, STAGE_SPLIT, &split, error))
    return NULL;
  if (located == STAGE_FRESH && split == STAGE_NEVER_RAN)
    {
      g_autoptr (SceneSet) set = manifest_load_scenes (manifest, SCENES_LOCATED, error);
      gboolean all_given = TRUE;
      for (gsize row = 0; set && row < set->count; row++)
        all_given &= set->scenes[row].split || set->scenes[row].withheld_reason;
      if (all_given)
        return g_steal_pointer (&set);
    }
  return pipeline_require (manifest, STAGE_SPLIT, error) ? manifest_load_scenes (manifest, SCENES_ALL, error) : NULL;
}

/* Labels and boxes may well be equal for different scenes, and so may empty files. */
static gboolean
is_recording (const FileRecord *file)
{
  return file->scene_id && file->size > 0
         && (g_str_equal (file->modality, MODALITY_AERIAL) || g_str_equal (file->modality, MODALITY_LIDAR)
             || g_str_has_prefix (file->modality, MODALITY_CAMERAS));
}

static gboolean
add_files (Audit *audit, Manifest *manifest, GError **error)
{
  g_autoptr (FileList) list = manifest_list_files (manifest, NULL, error);
  if (!list)
    return FALSE;
  Grouping *files = audit_add_grouping (audit, GROUPING_FILE, "file", TRUE);
  for (const FileRecord *file = list->files; file < list->files + list->count; file++)
    {
      const Scene *scene = is_recording (file) ? scene_set_find (audit->set, file->scene_id) : NULL;
      if (scene)
        grouping_add (files, (gsize)(scene - audit->set->scenes), file->sha256.hex);
    }
  return TRUE;
}

static gboolean
examine (Audit *audit, Manifest *manifest, const AuditOptions *options, GError **error)
{
  const Settings *settings = manifest_settings (manifest);
  audit->crs = g_strdup (settings->crs);
  audit->atlas = atlas_of_dataset (audit->set, settings->crop_size_px, settings->crop_gsd_m);
  gboolean by_cell = g_str_equal (settings->split_group, "cell");
  audit_add_cells (audit, options->cell_m > 0 ? options->cell_m : settings->split_cell_m,
                   by_cell || audit_options_name_group (options, "cell"));
  if (!by_cell && !audit_add_split_groups (audit, manifest, error))
    return FALSE;

  double ratios[SPLIT_COUNT];
  if (!audit_add_chosen_groups (audit, options, error) || !add_files (audit, manifest, error))
    return FALSE;
  audit_add_trajectories (audit);
  if (!settings_parse_ratios (options->ratios ? options->ratios : settings->split_ratios, ratios, error))
    return fail_in (error, "--ratios: ");
  return audit_conclude (audit, options->balance ? options->balance : settings->split_balance, ratios,
                         options->read.context->threads, error);
}

Audit *
pipeline_audit_dataset (Manifest *manifest, const AuditOptions *options, GError **error)
{
  SceneSet *set = load_scenes (manifest, error);
  if (!set)
    return NULL;
  g_autoptr (Audit) audit = audit_new (set, error);
  if (audit && examine (audit, manifest, options, error))
    return g_steal_pointer (&audit);
  g_prefix_error (error, "%s: ", manifest_dir (manifest));
  return NULL;
}
