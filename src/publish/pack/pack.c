#include "publish/pack/pack.h"

#include "base/parallel.h"
#include "publish/documents.h"
#include "publish/pack/card.h"
#include "publish/pack/outlet.h"
#include "publish/pack/shard.h"
#include "publish/tables.h"

#include <stdatomic.h>

typedef struct
{
  Manifest *manifest;
  const Plan *plan;
  Outlet *outlet;
  Progress *progress;
  Spooled *shards;
  atomic_uint written;
  GString *checksums;
} Packing;

static gboolean
pack_shard (gsize index, guint worker G_GNUC_UNUSED, gpointer data, GError **error)
{
  Packing *packing = data;
  const Shard *shard = &g_array_index (packing->plan->shards, Shard, index);
  Spooled *content = &packing->shards[index];
  Sha256 fingerprint = shard_fingerprint (shard, packing->plan, packing->manifest);
  if (outlet_has (packing->outlet, shard->path, &fingerprint, content))
    {
      progress_advance (packing->progress, shard->count);
      return TRUE;
    }
  packing->written++;
  g_autoptr (SpoolWriter) writer = spool_writer_new (outlet_spool (packing->outlet), error);
  return writer && shard_write (shard, packing->plan, packing->manifest, writer, packing->progress, error)
         && spool_writer_finish (writer, content, error)
         && outlet_put (packing->outlet, shard->path, &fingerprint, content, error);
}

/* Takes over `text`, which is NULL after a failure to make it. */
static gboolean
put_text (Packing *packing, const char *path, GString *text, GError **error)
{
  g_autoptr (GString) owned = text;
  Spooled content;
  if (!owned || !spool_bytes (outlet_spool (packing->outlet), owned->str, owned->len, &content, error))
    return FALSE;
  tables_append_checksum (packing->checksums, &content.sha256, path);
  return outlet_put (packing->outlet, path, &content.sha256, &content, error);
}

static void
warn_of_uneven_fields (const Plan *plan, const Manifest *manifest, const Context *context)
{
  const Sample *samples = (const Sample *)plan->samples->data;
  g_autofree char *first = shard_describe_fields (&samples[0], manifest);
  for (guint i = 1; i < plan->samples->len && samples[i].scene->split; i++)
    {
      g_autofree char *fields = shard_describe_fields (&samples[i], manifest);
      if (!g_str_equal (first, fields))
        {
          context_warn (context,
                        "scene %s has the fields %s, and scene %s has %s. The Hub's loader wants the same in every "
                        "sample; choose them with --modality",
                        samples[0].scene->scene_id, first, samples[i].scene->scene_id, fields);
          return;
        }
    }
}

static Outlet *
open_outlet (const char *folder, const Plan *plan, gboolean with_calibration, GError **error)
{
  static const char *const texts[] = { SCENES_PATH, "README.md", "LICENSE.md", CHECKSUMS_PATH, CALIBRATION_PATH };
  g_autoptr (GPtrArray) paths = g_ptr_array_new ();
  for (guint i = 0; i < plan->shards->len; i++)
    g_ptr_array_add (paths, g_array_index (plan->shards, Shard, i).path);
  for (gsize i = 0; i < G_N_ELEMENTS (texts) - !with_calibration; i++)
    g_ptr_array_add (paths, (gpointer)texts[i]);
  return outlet_open (folder, paths, error);
}

gboolean
publish_pack (Manifest *manifest, const Context *context, const PackOptions *options, PackTally *tally, GError **error)
{
  g_auto (Plan) plan = { 0 };
  g_autoptr (GString) calibration = NULL;
  if (!plan_shards (manifest, options, &plan, error) || !tables_calibration (manifest, &calibration, error))
    return FALSE;
  g_autoptr (Outlet) outlet = open_outlet (options->folder, &plan, calibration != NULL, error);
  if (!outlet)
    return FALSE;
  warn_of_uneven_fields (&plan, manifest, context);

  *tally = (PackTally){ .shards = plan.shards->len };
  for (guint i = 0; i < plan.shards->len; i++)
    tally->scenes += g_array_index (plan.shards, Shard, i).count;
  g_autoptr (Progress) progress = progress_start (context, "pack", tally->scenes);
  g_autofree Spooled *shards = g_new0 (Spooled, plan.shards->len);
  g_autoptr (GString) checksums = g_string_new (NULL);
  Packing packing = { manifest, &plan, outlet, progress, shards, 0, checksums };
  if (!parallel_for (context->threads, plan.shards->len, pack_shard, &packing, error))
    return FALSE;

  tally->written = packing.written;
  for (guint i = 0; i < plan.shards->len; i++)
    {
      tally->bytes += shards[i].size;
      tables_append_checksum (checksums, &shards[i].sha256, g_array_index (plan.shards, Shard, i).path);
    }
  return put_text (&packing, SCENES_PATH, tables_scenes (plan.set, manifest_settings (manifest)), error)
         && (!calibration || put_text (&packing, CALIBRATION_PATH, g_steal_pointer (&calibration), error))
         && put_text (&packing, "README.md", card_write (&plan, manifest, error), error)
         && put_text (&packing, "LICENSE.md", documents_licence (manifest, card_covers_crops (&plan), error), error)
         && put_text (&packing, CHECKSUMS_PATH, g_string_new (checksums->str), error);
}
