#include "base/error.h"
#include "base/text.h"
#include "cli/cli.h"
#include "cli/grid.h"
#include "pipeline/stages.h"
#include "pipeline/verify.h"

#include <stdio.h>

static const char *const fault_names[] = { [FAULT_MISSING] = "missing",
                                           [FAULT_CHANGED] = "changed",
                                           [FAULT_UNEXPECTED] = "unexpected",
                                           [FAULT_MALFORMED] = "malformed" };

static void
print_json (const Verification *result)
{
  g_autoptr (json_object) json = json_object_new_object ();
  json_set_boolean (json, "clean", result->faults->len == 0);
  json_set_integer (json, "files", (gint64)result->files);
  json_set_integer (json, "bytes", (gint64)result->bytes);
  json_set_integer (json, "tiles", (gint64)result->tiles);
  json_object *faults = json_add_array (json, "faults");
  for (guint i = 0; i < result->faults->len; i++)
    {
      const Fault *fault = result->faults->pdata[i];
      json_object *entry = json_append_object (faults);
      json_set_text (entry, "fault", fault_names[fault->kind]);
      json_set_text (entry, "path", fault->path);
      json_set_text (entry, "detail", fault->detail);
    }
  cli_print_json (json);
}

static void
print_text (const Verification *result)
{
  gboolean restorable = FALSE;
  for (guint i = 0; i < result->faults->len; i++)
    {
      const Fault *fault = result->faults->pdata[i];
      grid_print_line ("%-10s  %s%s%s", fault_names[fault->kind], fault->path, fault->detail ? ": " : "",
                       fault->detail ? fault->detail : "");
      restorable |= fault->kind == FAULT_MISSING || fault->kind == FAULT_CHANGED;
    }
  g_autofree char *size = g_format_size (result->bytes);
  printf ("%s file%s (%s)", text_count (result->files).text, text_plural (result->files), size);
  if (result->tiles)
    printf (" and %s tile%s", text_count (result->tiles).text, text_plural (result->tiles));
  if (result->faults->len == 0)
    puts (" checked: all match the manifest.");
  else
    printf (" checked: %s fault%s.%s\n", text_count (result->faults->len).text, text_plural (result->faults->len),
            restorable ? " `gooseprep verify --repair` restores what is missing or changed." : "");
}

static gboolean
repair (Manifest *manifest, const Context *context, gboolean deep, gboolean give_up, GError **error)
{
  g_auto (Verification) before = { 0 };
  return pipeline_verify (manifest, context, (VerifyOptions){ deep, .note_losses = TRUE }, &before, error)
         && (before.faults->len == 0
             || ((!give_up || pipeline_give_up (manifest, context, error))
                 && pipeline_build (manifest, context, error)));
}

static gboolean
cmd_verify (Invocation *call, GError **error)
{
  gboolean deep = FALSE, repairing = FALSE, give_up = FALSE;
  const GOptionEntry options[] = {
    { "deep", 0, 0, G_OPTION_ARG_NONE, &deep, "Also decode each file and check its shape, and hash the tiles", NULL },
    { "repair", 0, 0, G_OPTION_ARG_NONE, &repairing, "Restore missing and changed files by building again", NULL },
    { "give-up", 0, 0, G_OPTION_ARG_NONE, &give_up, "With --repair: go on without files whose source is gone", NULL },
    G_OPTION_ENTRY_NULL,
  };
  if (!cli_parse (call, options, error))
    return FALSE;
  if (give_up && !repairing)
    return fail (error, "verify: --give-up goes with --repair");
  g_autoptr (Manifest) manifest = cli_open (call, repairing ? MANIFEST_WRITE : MANIFEST_READ, error);
  g_auto (Verification) result = { 0 };
  if (!manifest || (repairing && !repair (manifest, &call->context, deep, give_up, error))
      || !pipeline_verify (manifest, &call->context, (VerifyOptions){ .deep = deep }, &result, error))
    return FALSE;

  (call->json ? print_json : print_text) (&result);
  call->found = result.faults->len > 0;
  return TRUE;
}

const Command command_verify = {
  .name = "verify",
  .group = GROUP_CHECK,
  .summary = "Check that the files match the manifest",
  .reports = TRUE,
  .example = "gooseprep -C dataset verify --deep",
  .run = cmd_verify,
};
