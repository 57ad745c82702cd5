#include "ingest/ingest.h"

#include "base/error.h"
#include "ingest/record.h"

static gboolean
ingest_file (Manifest *manifest, const char *path, const IngestOptions *options, gboolean *changed, GError **error)
{
  g_autoptr (Input) input = input_open (path, NULL, error);
  if (!input)
    return FALSE;
  const InputFormat *format = format_recognise (input, options->kind, &options->read);
  if (!format)
    return fail (error, "%s: this is no log, bag or table that gooseprep knows", path);

  g_autofree char *place = g_canonicalize_filename (path, NULL), *stored = ingest_options_store (options);
  Source source = { .kind = input_kind_name (format->kind), .format = format->name, .place = place, .options = stored };
  g_autoptr (SourceList) known = manifest_list_sources (manifest, error);
  if (!known || !sha256_of_file (path, &source.sha256, &source.size, error))
    return FALSE;
  for (gsize i = 0; i < known->count; i++)
    if (sha256_equal (&known->sources[i].sha256, &source.sha256))
      return TRUE;

  *changed = TRUE;
  g_autoptr (Contents) contents = contents_read (input, format, options, error);
  if (!contents || !manifest_add_source (manifest, &source, error))
    return FALSE;
  g_autoptr (SceneSet) scenes = scene_set_new ();
  return record_contents (&(Recorder){ manifest, options, source.id, scenes }, contents, error)
         && manifest_add_given_scenes (manifest, source.id, scenes, error);
}

gboolean
ingest_run (Manifest *manifest, const Context *context G_GNUC_UNUSED, const char *const *places,
            const IngestOptions *options, GError **error)
{
  gboolean changed = FALSE;
  if (!manifest_begin (manifest, error))
    return FALSE;
  for (; *places; places++)
    if (!ingest_file (manifest, *places, options, &changed, error))
      return FALSE;
  return !changed || manifest_commit (manifest, error);
}
