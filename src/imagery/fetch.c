#include "imagery/fetch.h"

#include "base/error.h"
#include "imagery/mismatch.h"
#include "imagery/supply.h"
#include "manifest/crops.h"

typedef struct
{
  guint used, fetched, absent, accepted, historical, withheld;
} Tally;

static gboolean
is_untouched (const Tile *tile)
{
  g_autofree char *stamp = stamp_of_file (tile->path);
  if (tile->state == TILE_ABSENT)
    return g_strcmp0 (stamp, tile->stamp) == 0;
  return stamp && tile->stamp && g_str_has_prefix (tile->stamp, stamp);
}

/* `absent` becomes the number of tiles that the server did not have. */
static gboolean
find_state (Manifest *manifest, StageState *state, guint *absent, GError **error)
{
  *absent = 0;
  if (!manifest_stage_state (manifest, STAGE_FETCH, state, error))
    return FALSE;
  if (*state != STAGE_FRESH)
    return TRUE;
  TileSurvey survey;
  g_autoptr (GPtrArray) tiles = manifest_list_tiles (manifest, error);
  if (!tiles || !manifest_tile_survey (manifest, &survey, error))
    return FALSE;
  if (!*survey.stamp.hex)
    return TRUE;

  /* What keeps the source from being listed is for the stage itself to report. */
  g_autoptr (ImagerySource) source = source_new (manifest_settings (manifest), manifest_dir (manifest), NULL);
  gboolean untouched = source && g_str_equal (source_stamp (source).hex, survey.stamp.hex);
  for (guint i = 0; untouched && i < tiles->len; i++)
    {
      const Tile *tile = tiles->pdata[i];
      untouched = tile->state == TILE_SPARE || is_untouched (tile);
      *absent += tile->state == TILE_ABSENT;
    }
  *state = untouched ? STAGE_FRESH : STAGE_STALE;
  return TRUE;
}

gboolean
imagery_fetch_state (Manifest *manifest, StageState *state, GError **error)
{
  guint absent;
  return find_state (manifest, state, &absent, error);
}

/* Withholds or dates each scene, and marks the tiles that the others use. */
static gboolean
record_scenes (Manifest *manifest, const SlotPlan *plan, const TileSet *tiles, const SceneSet *scenes, Tally *tally,
               GError **error)
{
  g_autoptr (TileSet) gaps = tile_set_new ();
  for (guint i = 0; i < plan->slots->len; i++)
    if (((Slot *)plan->slots->pdata[i])->tile->state == TILE_ABSENT)
      tile_set_add (gaps, tile_copy (((Slot *)plan->slots->pdata[i])->tile));

  for (const Scene *scene = scenes->scenes; scene < scenes->scenes + scenes->count; scene++)
    {
      Bounds crop = crop_bounds (scene, plan->settings);
      g_autoptr (GPtrArray) under = tile_set_under (tiles, crop);
      if (!tiles_cover (under, crop))
        {
          g_autoptr (GPtrArray) absent = tile_set_under (gaps, crop);
          g_autofree char *detail
              = absent->len ? g_strconcat ("the source has no tile ", ((Tile *)absent->pdata[0])->name, NULL)
                            : g_strdup ("the imagery does not cover the whole crop");
          tally->withheld++;
          if (!manifest_withhold (manifest, STAGE_FETCH, scene->scene_id, REASON_NO_IMAGERY, detail, error))
            return FALSE;
          continue;
        }
      for (guint i = 0; i < under->len; i++)
        ((Slot *)g_hash_table_lookup (plan->by_name, ((Tile *)under->pdata[i])->name))->tile->state = TILE_USED;
      const Tile *underfoot = tile_at (under, scene->utm_e, scene->utm_n);
      if (underfoot && underfoot->flight_date
          && !manifest_set_flight_date (manifest, scene->scene_id, underfoot->flight_date, error))
        return FALSE;
    }
  return TRUE;
}

static gboolean
record_decisions (Manifest *manifest, const SlotPlan *plan, const Slot *slot, Tally *tally, GError **error)
{
  const Tile *tile = slot->tile;
  const TileVersion *version = slot->version;
  gboolean changed = version && !sha256_equal (&version->content, &tile->content), waived = FALSE;
  for (guint i = 0; i < slot->dated_scenes->len; i++)
    {
      g_autofree char *given = slot_contradicted_date (plan, slot, slot->dated_scenes->pdata[i]);
      waived |= given != NULL;
      if (given && !manifest_waive_date (manifest, tile, given, error))
        return FALSE;
    }
  gboolean is_new = version ? changed || version->year != slot->year : tile->state == TILE_USED || slot->year;
  gboolean renamed = version && !g_str_equal (version->name, tile->name);
  gboolean historical = is_new && slot->year, accepted = !historical && (changed || waived);
  tally->historical += historical ? 1 : 0;
  tally->accepted += accepted ? 1 : 0;
  return !(is_new || renamed || waived)
         || manifest_add_tile_version (manifest, tile, slot->year,
                                       historical ? DECISION_HISTORICAL
                                       : accepted ? DECISION_ACCEPTED
                                                  : DECISION_FIRST_USE,
                                       error);
}

static gboolean
record_slot (Manifest *manifest, const SlotPlan *plan, const Slot *slot, Tally *tally, GError **error)
{
  const Tile *tile = slot->tile;
  tally->used += tile->state == TILE_USED;
  tally->fetched += slot->fetched ? 1 : 0;
  if (tile->state == TILE_ABSENT)
    {
      tally->absent += slot->service ? 1 : 0;
      return !slot->service || manifest_add_tile (manifest, tile, error);
    }
  const Service *owner
      = slot->service && slot->service->terms.title ? slot->service : source_preset_of (plan->source, tile->name, NULL);
  return manifest_add_tile (manifest, tile, error) && record_decisions (manifest, plan, slot, tally, error)
         && (!owner || tile->state != TILE_USED || manifest_add_imagery_terms (manifest, &owner->terms, error));
}

static gboolean
record (Manifest *manifest, const SlotPlan *plan, const TileSet *tiles, const SceneSet *scenes, Tally *tally,
        GError **error)
{
  if (!manifest_reset_tiles (manifest, &plan->survey, error)
      || !record_scenes (manifest, plan, tiles, scenes, tally, error))
    return FALSE;
  for (guint i = 0; i < plan->slots->len; i++)
    if (!record_slot (manifest, plan, plan->slots->pdata[i], tally, error))
      return FALSE;
  /* A folder's other rasters are noted, so that they need not be opened again. */
  for (guint i = 0; plan->source->kind == SOURCE_FOLDER && i < plan->spare->len; i++)
    {
      const Tile *tile = ((Slot *)plan->spare->pdata[i])->tile;
      if (tile->state == TILE_SPARE && !manifest_add_tile (manifest, tile, error))
        return FALSE;
    }
  return TRUE;
}

static void
report (const SlotPlan *plan, const Tally *tally, gsize scenes, const Context *context)
{
  g_autoptr (GString) line = g_string_new (NULL);
  g_string_printf (line, "fetch: %s tile%s in use", text_count (tally->used).text, text_plural (tally->used));
  const struct
  {
    guint count;
    const char *what;
  } parts[] = { { tally->fetched, "downloaded" },
                { tally->historical, "taken from the historical WMS" },
                { tally->accepted, "accepted as new" },
                { tally->absent, "not on the server" } };
  for (gsize i = 0; i < G_N_ELEMENTS (parts); i++)
    if (parts[i].count)
      g_string_append_printf (line, ", %s %s", text_count (parts[i].count).text, parts[i].what);
  if (tally->withheld)
    g_string_append_printf (line, "; %s scene%s withheld for lack of imagery", text_count (tally->withheld).text,
                            text_plural (tally->withheld));
  context_note (context, "%s", line->str);

  if (plan->unplaced && tally->withheld)
    context_warn (context, "%s picture%s in %s cannot be used for lack of a georeference",
                  text_count (plan->unplaced).text, text_plural (plan->unplaced), plan->settings->imagery_source);
  g_autofree char *shown = text_redact_url (plan->settings->imagery_source);
  if (tally->withheld == scenes)
    context_warn (context, "%s has imagery for none of the scenes; check imagery.source and the scenes' positions",
                  shown);
}

static SlotPlan *
plan_for (Manifest *manifest, const SceneSet *scenes, const Context *context, GError **error)
{
  g_autofree const Scene **list = g_new (const Scene *, scenes->count);
  for (gsize i = 0; i < scenes->count; i++)
    list[i] = &scenes->scenes[i];
  return slot_plan_new (manifest, list, scenes->count, context, error);
}

static gboolean
has_new_download (const SlotPlan *plan)
{
  for (guint i = 0; i < plan->slots->len; i++)
    {
      const Slot *slot = plan->slots->pdata[i];
      if (slot->known && slot->known->state == TILE_ABSENT && slot->tile->state != TILE_ABSENT)
        return TRUE;
    }
  return FALSE;
}

static gboolean
begin_recording (Manifest *manifest, GError **error)
{
  return manifest_begin (manifest, error) && manifest_release (manifest, STAGE_FETCH, NULL, error);
}

/* Only Bavaria's tiles tell their flight date, so a given crop that has one was cut from them. */
static gboolean
credit_given_crops (Manifest *manifest, GError **error)
{
  gboolean bavarian;
  g_autoptr (GPtrArray) presets = service_list_presets (manifest_settings (manifest));
  return manifest_has_dated_given_crop (manifest, &bavarian, error)
         && (!bavarian || manifest_add_imagery_terms (manifest, &((Service *)presets->pdata[0])->terms, error));
}

static gboolean
finish_recording (Manifest *manifest, GError **error)
{
  return credit_given_crops (manifest, error) && manifest_finish_stage (manifest, STAGE_FETCH, error)
         && manifest_commit (manifest, error);
}

gboolean
imagery_fetch (Manifest *manifest, const Context *context, const FetchOptions *options, GError **error)
{
  if (!settings_have_map (manifest_settings (manifest)))
    return TRUE;
  StageState state;
  guint absent;
  if (!find_state (manifest, &state, &absent, error))
    return FALSE;
  if (state == STAGE_FRESH && !(absent && options->recheck))
    return TRUE;

  g_autoptr (SceneSet) scenes = manifest_load_scenes_to_crop (manifest, STAGE_LOCATE, error);
  if (!scenes)
    return FALSE;
  /* Without a crop to cut, the source need not even be in reach. */
  if (!scenes->count)
    return begin_recording (manifest, error) && manifest_reset_tiles (manifest, &(TileSurvey){ 0 }, error)
           && finish_recording (manifest, error);

  g_autoptr (SlotPlan) plan = plan_for (manifest, scenes, context, error);
  g_autoptr (TileSet) tiles = plan ? supply_run (plan, context, options, error) : NULL;
  if (!tiles)
    return FALSE;
  if (state == STAGE_FRESH && !has_new_download (plan))
    {
      context_note (context, "fetch: the server still lacks %s tile%s", text_count (absent).text, text_plural (absent));
      return TRUE;
    }
  Tally tally = { 0 };
  if (!begin_recording (manifest, error) || !record (manifest, plan, tiles, scenes, &tally, error)
      || !finish_recording (manifest, error))
    return FALSE;
  report (plan, &tally, scenes->count, context);
  return TRUE;
}

GPtrArray *
imagery_foresee (Manifest *manifest, const Context *context, const FetchOptions *options, GError **error)
{
  if (!settings_have_map (manifest_settings (manifest)))
    return g_ptr_array_new ();
  g_autoptr (SceneSet) scenes = manifest_load_scenes_to_crop (manifest, STAGE_LOCATE, error);
  g_autoptr (SlotPlan) plan = scenes ? plan_for (manifest, scenes, context, error) : NULL;
  return plan ? supply_foresee (plan, context, options, error) : NULL;
}
