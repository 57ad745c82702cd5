#include "imagery/crop.h"

#include "base/file.h"
#include "imagery/crop-format.h"
#include "imagery/crop-plan.h"
#include "manifest/files.h"

typedef struct
{
  Manifest *manifest;
  CropRun *run;
  gsize altered; /* lost crops that came out with other bytes */
  char *first_altered;
} Cropping;

static void
cropping_clear (Cropping *cropping)
{
  crop_run_free (cropping->run);
  g_free (cropping->first_altered);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Cropping, cropping_clear)

static Spool *
open_spool (gpointer cropping, GError **error)
{
  return manifest_spool (((Cropping *)cropping)->manifest, error);
}

static gboolean
record_cut (Cropping *cropping, const Cut *cut, GError **error)
{
  Manifest *manifest = cropping->manifest;
  g_autofree char *path = crop_path (manifest_settings (manifest), cut->scene_id);
  if (cut->gap)
    return manifest_put_crop_gap (manifest, cut->scene_id, path, &cut->fingerprint, cut->gap, error);

  CropRecord former;
  if (!manifest_find_crop (manifest, cut->scene_id, path, &former, error))
    return FALSE;
  if (former.has_file && sha256_equal (&former.fingerprint, &cut->fingerprint)
      && !sha256_equal (&former.sha256, &cut->file.sha256) && cropping->altered++ == 0)
    cropping->first_altered = g_strdup (path);
  return manifest_put_crop (manifest, cut->scene_id, path, &cut->fingerprint, &cut->file, error);
}

/* Or gigabytes of crops would push the tiles out of the page cache. Small ones take little room, and are slow to read
 * again. */
static void
uncache (const Manifest *manifest, const Cut *cut)
{
  g_autofree char *name = crop_path (manifest_settings (manifest), cut->scene_id),
                  *path = manifest_path (manifest, name);
  if (cut->file.size >= FILE_BLOCK_SIZE)
    file_uncache (path);
}

static gboolean
record_batch (const GPtrArray *cuts, gpointer data, GError **error)
{
  Cropping *cropping = data;
  if (!manifest_begin (cropping->manifest, error))
    return FALSE;
  for (guint i = 0; i < cuts->len; i++)
    if (!record_cut (cropping, cuts->pdata[i], error))
      return FALSE;
  if (!manifest_commit (cropping->manifest, error))
    return FALSE;

  for (guint i = 0; i < cuts->len; i++)
    uncache (cropping->manifest, cuts->pdata[i]);
  return TRUE;
}

/* Never keeps `fetch` waiting: what there is no room for is left to cut_the_rest. */
static gboolean
cut_on_arrival (const TileSet *tiles, const Scene *const *scenes, gsize count, gpointer run, GError **error)
{
  g_autoptr (GPtrArray) selected = crop_run_select (run, tiles, scenes, count, error);
  if (!selected)
    return FALSE;
  g_ptr_array_set_size (selected, (gint)MIN (selected->len, crop_run_room (run)));
  return crop_run_add (run, tiles, selected, error);
}

static SceneSet *
load_due (Manifest *manifest, GError **error)
{
  return manifest_select_due (manifest, STAGE_CROP, FALSE, error)
             ? manifest_load_due_scenes_to_crop (manifest, STAGE_FETCH, error)
             : NULL;
}

static gboolean
cut_the_rest (Manifest *manifest, CropRun *run, GError **error)
{
  g_autoptr (SceneSet) wanted = load_due (manifest, error);
  g_autoptr (TileSet) tiles = wanted ? tile_set_load (manifest, error) : NULL;
  if (!tiles)
    return FALSE;
  g_autoptr (GPtrArray) all = plan_list (wanted);
  g_autoptr (GPtrArray) selected = crop_run_select (run, tiles, (const Scene *const *)all->pdata, all->len, error);
  if (!selected)
    return FALSE;
  crop_run_expect (run, selected->len);
  return crop_run_add (run, tiles, selected, error);
}

static gboolean
drop_unwanted_and_finish (Manifest *manifest, gsize *dropped, GError **error)
{
  g_autoptr (GPtrArray) unwanted
      = manifest_list_unwanted_crops (manifest, crop_extension (manifest_settings (manifest)), error);
  if (!unwanted || !manifest_begin (manifest, error))
    return FALSE;
  *dropped = unwanted->len;
  for (guint i = 0; i < unwanted->len; i++)
    if (!manifest_drop_file (manifest, unwanted->pdata[i], error))
      return FALSE;
  /* Setting a given crop aside is news to `fetch`, which has just provided for its scene. */
  return manifest_forget_unwanted_gaps (manifest, error) && manifest_finish_stage (manifest, STAGE_FETCH, error)
         && manifest_finish_stage (manifest, STAGE_CROP, error) && manifest_commit (manifest, error);
}

static void
tell (const Context *context, const Cropping *cropping, const CropTally *tally, gsize dropped)
{
  g_autoptr (GString) text = crop_tally_describe (tally);
  if (dropped > 0)
    g_string_append_printf (text, ", %s no longer wanted and removed", text_count (dropped).text);
  context_note (context, "crop: %s", text->str);
  if (cropping->altered > 0)
    context_warn (
        context,
        "%s restored crop%s came out with other bytes than the manifest recorded, among them %s; the tiles and "
        "settings are the same, so compare `gooseprep --version` with the libraries in the manifest's table run",
        text_count (cropping->altered).text, text_plural (cropping->altered), cropping->first_altered);
}

static gboolean
fetch_and_crop (Manifest *manifest, const Context *context, FetchOptions options, CropTally *tally, GError **error)
{
  *tally = (CropTally){ 0 };
  g_auto (Cropping) cropping = { .manifest = manifest };
  cropping.run = crop_run_new (manifest, context, (CropSink){ open_spool, record_batch, &cropping });
  options.ready = cut_on_arrival;
  options.ready_data = cropping.run;
  if (!imagery_fetch (manifest, context, &options, error))
    return FALSE;
  if (!settings_have_map (manifest_settings (manifest)))
    return TRUE;

  StageState state;
  if (!manifest_stage_state (manifest, STAGE_CROP, &state, error))
    return FALSE;
  if (state != STAGE_FRESH)
    {
      gsize dropped;
      if (!cut_the_rest (manifest, cropping.run, error) || !crop_run_finish (cropping.run, tally, error)
          || !drop_unwanted_and_finish (manifest, &dropped, error))
        return FALSE;
      tell (context, &cropping, tally, dropped);
    }
  return receipts_clear (manifest, error);
}

gboolean
imagery_crop (Manifest *manifest, const Context *context, CropTally *tally, GError **error)
{
  return fetch_and_crop (manifest, context, (FetchOptions){ .offline = TRUE }, tally, error);
}

gboolean
imagery_fetch_and_crop (Manifest *manifest, const Context *context, GError **error)
{
  return fetch_and_crop (manifest, context, (FetchOptions){ 0 }, &(CropTally){ 0 }, error);
}

gboolean
imagery_count_stale_crops (Manifest *manifest, gsize *count, GError **error)
{
  const Settings *settings = manifest_settings (manifest);
  StageState state = STAGE_FRESH;
  *count = 0;
  if (settings_have_map (settings) && !manifest_stage_state (manifest, STAGE_CROP, &state, error))
    return FALSE;
  if (state == STAGE_FRESH)
    return TRUE;

  g_autoptr (SceneSet) wanted = load_due (manifest, error);
  g_autoptr (GPtrArray) unwanted
      = wanted ? manifest_list_unwanted_crops (manifest, crop_extension (settings), error) : NULL;
  g_autoptr (TileSet) tiles = unwanted ? tile_set_load (manifest, error) : NULL;
  if (!tiles)
    return FALSE;
  *count = unwanted->len;
  for (gsize i = 0; i < wanted->count; i++)
    {
      g_autoptr (Cut) cut = cut_plan (&wanted->scenes[i], tiles, settings);
      CropRecord record;
      if (!cut_find_record (manifest, cut, &record, error))
        return FALSE;
      *count += record.given_is_outdated || (record.has_file && !sha256_equal (&record.fingerprint, &cut->fingerprint));
    }
  return TRUE;
}
