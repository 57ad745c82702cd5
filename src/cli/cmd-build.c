#include "cli/cli.h"
#include "pipeline/stages.h"

static gboolean
cmd_build (Invocation *call, GError **error)
{
  if (!cli_parse (call, NULL, error))
    return FALSE;
  g_autoptr (Manifest) manifest = cli_open (call, MANIFEST_WRITE, error);
  return manifest && pipeline_build (manifest, &call->context, error);
}

const Command command_build = {
  .name = "build",
  .group = GROUP_BUILD,
  .summary = "Locate, fetch, crop, split and export, doing only what is out of date",
  .example = "gooseprep -C dataset build",
  .run = cmd_build,
};
