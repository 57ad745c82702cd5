#include "pipeline/stages.h"

#include "locate/locate.h"
#include "manifest/stages.h"

gboolean
pipeline_locate (Manifest *manifest, const Context *context, GError **error)
{
  StageState state;
  if (!manifest_stage_state (manifest, STAGE_LOCATE, &state, error))
    return FALSE;
  return state == STAGE_FRESH
         || (manifest_begin (manifest, error) && locate_scenes (manifest, context, error)
             && manifest_finish_stage (manifest, STAGE_LOCATE, error) && manifest_commit (manifest, error));
}

gboolean
pipeline_locate_afresh (Manifest *manifest, const Context *context, GError **error)
{
  return pipeline_locate (manifest, context, error);
}
