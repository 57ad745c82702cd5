#include "cli/cli.h"
#include "ingest/remove.h"

static gboolean
cmd_remove (Invocation *call, GError **error)
{
  gboolean force = FALSE;
  const GOptionEntry options[] = {
    { "force", 0, 0, G_OPTION_ARG_NONE, &force, "Even if the dataset holds the only copy", NULL },
    G_OPTION_ENTRY_NULL,
  };
  if (!cli_parse (call, options, error))
    return FALSE;
  g_autoptr (Manifest) manifest = cli_open (call, MANIFEST_WRITE, error);
  return manifest && ingest_remove (manifest, &call->context, (const char *const *)call->args, force, error);
}

const Command command_remove = {
  .name = "remove",
  .group = GROUP_SET_UP,
  .summary = "Take a drive, log, bag or table out again",
  .operands = "SOURCE...",
  .min_operands = 1,
  .max_operands = G_MAXUINT,
  .example = "gooseprep remove drives/2023-05-17",
  .run = cmd_remove,
};
