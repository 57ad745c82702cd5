#include "ingest/restore.h"

#include "ingest/supply.h"

gboolean
ingest_restore (Manifest *manifest, const Context *context, GError **error)
{
  g_autoptr (FrameList) due = manifest_list_due_frames (manifest, error);
  if (!due || due->count == 0)
    return due != NULL;
  g_autoptr (Intake) intake = intake_new (manifest, context);
  return manifest_begin (manifest, error) && supply_frames (intake, SUPPLY_ALL, "restore", error)
         && manifest_commit (manifest, error);
}
