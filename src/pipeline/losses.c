#include "pipeline/losses.h"

#include "base/file.h"
#include "base/parallel.h"
#include "base/text.h"

typedef struct
{
  gint64 mtime_ns;
  gboolean lost;
} Condition;

typedef struct
{
  const Manifest *manifest;
  const FileList *files;
  Condition *conditions;
} Survey;

static gboolean
examine (gsize index, guint worker G_GNUC_UNUSED, gpointer data, GError **error G_GNUC_UNUSED)
{
  const Survey *survey = data;
  const FileRecord *file = &survey->files->files[index];
  g_autofree char *path = manifest_file_path (survey->manifest, file);
  FileStamp stamp;
  Sha256 sha256;
  gboolean intact = file_stamp (path, &stamp) && stamp.size == file->size
                    && ((!file->lost && stamp.mtime_ns == file->mtime_ns)
                        || (sha256_of_file (path, &sha256, NULL, NULL) && sha256_equal (&sha256, &file->sha256)));
  survey->conditions[index] = (Condition){ intact ? stamp.mtime_ns : file->mtime_ns, !intact };
  return TRUE;
}

static Condition *
take_survey (const Manifest *manifest, const FileList *files, const Context *context)
{
  Survey survey = { manifest, files, g_new0 (Condition, files->count) };
  parallel_for (context->threads, files->count, examine, &survey, NULL);
  return survey.conditions;
}

guint64
pipeline_count_losses (const Manifest *manifest, const FileList *files, const Context *context)
{
  g_autofree Condition *conditions = take_survey (manifest, files, context);
  guint64 lost = 0;
  for (gsize i = 0; i < files->count; i++)
    lost += conditions[i].lost != 0;
  return lost;
}

gboolean
pipeline_notice_losses (Manifest *manifest, const char *modality, const Context *context, GError **error)
{
  g_autoptr (FileList) files = manifest_list_files (manifest, modality, error);
  if (!files)
    return FALSE;
  g_autofree Condition *conditions = take_survey (manifest, files, context);

  guint64 changes = 0, lost = 0;
  for (gsize i = 0; i < files->count; i++)
    {
      const FileRecord *file = &files->files[i];
      if (conditions[i].lost == file->lost && conditions[i].mtime_ns == file->mtime_ns)
        continue;
      if ((changes++ == 0 && !manifest_begin (manifest, error))
          || !manifest_set_file_lost (manifest, file->path, conditions[i].lost, conditions[i].mtime_ns, error))
        return FALSE;
      lost += conditions[i].lost != 0;
    }
  if (lost)
    context_note (context,
                  "%s file%s missing or changed; a changed one is kept in " SET_ASIDE_FOLDER " when it is restored",
                  text_count (lost).text, lost == 1 ? " is" : "s are");
  return changes == 0 || manifest_commit (manifest, error);
}
