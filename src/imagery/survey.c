#include "imagery/survey.h"

#include "imagery/mismatch.h"
#include "manifest/crops.h"

typedef struct
{
  guint used, fetched, absent, accepted, historical, withheld;
} Tally;

static gboolean
withhold (Manifest *manifest, const Scene *scene, const GPtrArray *absent, GError **error)
{
  g_autofree char *detail = absent->len
                                ? g_strconcat ("the source has no tile ", ((Tile *)absent->pdata[0])->name, NULL)
                                : g_strdup ("the imagery does not cover the whole crop");
  return manifest_withhold (manifest, STAGE_FETCH, scene->scene_id, REASON_NO_IMAGERY, detail, error)
         && manifest_set_flight_date (manifest, scene->scene_id, NULL, error);
}

/* Marks the tiles under the scene as used. The first scene to use one is its witness. */
static gboolean
admit (Manifest *manifest, const SlotPlan *plan, const Scene *scene, const GPtrArray *under, GError **error)
{
  gboolean is_first = FALSE;
  for (guint i = 0; i < under->len; i++)
    {
      Tile *tile = ((Slot *)g_hash_table_lookup (plan->by_name, ((Tile *)under->pdata[i])->name))->tile;
      is_first |= tile->state != TILE_USED;
      tile->state = TILE_USED;
    }
  const Tile *underfoot = tile_at (under, scene->utm_e, scene->utm_n);
  return (!is_first || manifest_add_witness (manifest, scene->scene_id, error))
         && manifest_release (manifest, STAGE_FETCH, scene->scene_id, error)
         && manifest_set_flight_date (manifest, scene->scene_id, underfoot ? underfoot->flight_date : NULL, error);
}

static gboolean
record_scenes (Manifest *manifest, const SlotPlan *plan, const TileSet *tiles, const SceneSet *scenes, GError **error)
{
  g_autoptr (TileSet) gaps = tile_set_new ();
  for (guint i = 0; i < plan->slots->len; i++)
    {
      /* A file that left a folder is forgotten, so a rebuild could not name it. */
      const Slot *slot = plan->slots->pdata[i];
      if (slot->service && slot->tile->state == TILE_ABSENT)
        tile_set_add (gaps, tile_copy (slot->tile));
    }

  for (const Scene *scene = scenes->scenes; scene < scenes->scenes + scenes->count; scene++)
    {
      Bounds crop = crop_bounds (scene, plan->settings);
      g_autoptr (GPtrArray) under = tile_set_under (tiles, crop);
      g_autoptr (GPtrArray) absent = tiles_cover (under, crop) ? NULL : tile_set_under (gaps, crop);
      if (!(absent ? withhold (manifest, scene, absent, error) : admit (manifest, plan, scene, under, error)))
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
record_tiles (Manifest *manifest, const SlotPlan *plan, Tally *tally, GError **error)
{
  for (guint i = 0; i < plan->slots->len; i++)
    {
      const Slot *slot = plan->slots->pdata[i];
      if (!record_slot (manifest, plan, slot, tally, error)
          || !manifest_add_witness (manifest, ((const Scene *)slot->scenes->pdata[0])->scene_id, error))
        return FALSE;
    }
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
report (const SlotPlan *plan, const Tally *tally, const Context *context)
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
  if (tally->used == 0)
    context_warn (context, "%s has imagery for none of the scenes; check imagery.source and the scenes' positions",
                  shown);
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
finish (Manifest *manifest, GError **error)
{
  return manifest_forget_unwanted_imagery (manifest, error) && credit_given_crops (manifest, error)
         && manifest_end_survey (manifest, error) && manifest_finish_stage (manifest, STAGE_FETCH, error)
         && manifest_commit (manifest, error);
}

gboolean
survey_record (Manifest *manifest, const SlotPlan *plan, const TileSet *tiles, const SceneSet *scenes,
               const Context *context, GError **error)
{
  Tally tally = { 0 };
  /* The first scene is a witness even where none reaches a tile, so that the next survey has a scene. */
  if (!manifest_begin (manifest, error) || !manifest_begin_survey (manifest, &plan->survey, error)
      || !manifest_add_witness (manifest, scenes->scenes[0].scene_id, error)
      || !record_scenes (manifest, plan, tiles, scenes, error) || !record_tiles (manifest, plan, &tally, error)
      || !finish (manifest, error))
    return FALSE;
  g_autoptr (GHashTable) withheld = manifest_list_withheld (manifest, STAGE_FETCH, error);
  if (!withheld)
    return FALSE;
  tally.withheld = g_hash_table_size (withheld);
  report (plan, &tally, context);
  return TRUE;
}

gboolean
survey_record_nothing (Manifest *manifest, GError **error)
{
  return manifest_begin (manifest, error) && manifest_begin_survey (manifest, &(TileSurvey){ 0 }, error)
         && finish (manifest, error);
}
