#include "cli/cli.h"
#include "pipeline/configure.h"

static gboolean
cmd_init (Invocation *call, GError **error)
{
  if (!cli_parse (call, NULL, error))
    return FALSE;
  g_autoptr (Manifest) manifest = cli_open (call, MANIFEST_CREATE, error);
  if (!manifest || !pipeline_configure (manifest, &call->context, (const char *const *)call->args, error))
    return FALSE;
  context_note (&call->context, "Made an empty dataset in %s; add to it with `gooseprep ingest`.", call->dir);
  return TRUE;
}

const Command command_init = {
  .name = "init",
  .group = GROUP_SET_UP,
  .summary = "Make a dataset's folder and manifest",
  .operands = "[KEY=VALUE...]",
  .max_operands = G_MAXUINT,
  .example = "gooseprep -C dataset init imagery.source=tiles crop.format=png",
  .run = cmd_init,
};
