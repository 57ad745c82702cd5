/* The ledger of the dataset's files. Changes reach the disk with manifest_commit.
 *
 * No file that gooseprep did not write is overwritten or removed: one that is in the way is an error, and one of ours
 * that somebody has changed is set aside in SET_ASIDE_FOLDER first. */
#pragma once

#include "base/modality.h"
#include "manifest/manifest.h"

#define WITHHELD_FOLDER "withheld"
#define SET_ASIDE_FOLDER HIDDEN_FOLDER "/set-aside"

#define MODALITY_METADATA "metadata"

typedef struct
{
  const char *path;     /* in the dataset, as if the scene were kept: aerial/1657197590365050227.jpg */
  const char *modality; /* the folder of a scene's file, or MODALITY_METADATA */
  const char *scene_id;
  gint64 source_id;        /* 0 if gooseprep made the content */
  const char *fingerprint; /* of what the content was made from; may be NULL */

  /* The ledger's to fill in. */
  guint64 size;
  Sha256 sha256;
  gint64 mtime_ns;
  gboolean withheld;
  gboolean lost; /* found missing or changed; the stage that made it has to put it again */
} FileRecord;

typedef struct
{
  FileRecord *files;
  gsize count;
  GStringChunk *strings;
} FileList;

/* In the order of their paths. `modality` is one of a scene's, or NULL for all files. */
FileList *manifest_list_files (Manifest *manifest, const char *modality, GError **error);

/* In the order of their paths. */
FileList *manifest_list_scene_files (Manifest *manifest, const char *scene_id, GError **error);

void file_list_free (FileList *list);

/* Where the file is, relative to the dataset, and as an absolute path. */
char *file_record_place (const FileRecord *file);
char *manifest_file_path (const Manifest *manifest, const FileRecord *file);

/* Gives the file at `record->path` the spooled content. A file that has that content already is left alone. */
gboolean manifest_put_file (Manifest *manifest, const FileRecord *record, const Spooled *content, GError **error);

/* Removes a file. A path that the ledger does not list is no error. */
gboolean manifest_drop_file (Manifest *manifest, const char *path, GError **error);

/* Moves the files of withheld scenes into WITHHELD_FOLDER, and those of the others out of it. */
gboolean manifest_sort_withheld_files (Manifest *manifest, GError **error);

gboolean manifest_set_file_lost (Manifest *manifest, const char *path, gboolean lost, gint64 mtime_ns, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FileList, file_list_free)
