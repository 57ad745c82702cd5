#include "cli/cli.h"
#include "pipeline/stages.h"

static gboolean
cmd_locate (Invocation *call, GError **error)
{
  if (!cli_parse (call, NULL, error))
    return FALSE;
  g_autoptr (Manifest) manifest = cli_open (call, MANIFEST_WRITE, error);
  return manifest && pipeline_locate (manifest, &call->context, error);
}

const Command command_locate = {
  .name = "locate",
  .group = GROUP_BUILD,
  .summary = "Give each scene its pose, map position, labels, cell and crop window",
  .example = "gooseprep -C dataset locate",
  .run = cmd_locate,
};
