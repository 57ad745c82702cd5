#include "base/error.h"
#include "cli/cli.h"
#include "cli/grid.h"
#include "pipeline/status.h"
#include "publish/scoring.h"

#include <math.h>
#include <stdio.h>

static const struct
{
  const char *key, *heading;
} metrics[METRIC_COUNT] = {
  [METRIC_LOC_MEAN] = { "loc_mean_m", "mean m" },
  [METRIC_LOC_MEDIAN] = { "loc_median_m", "median m" },
  [METRIC_LOC_RECALL_5] = { "loc_recall_5m", "% 5 m" },
  [METRIC_LOC_RECALL_10] = { "loc_recall_10m", "% 10 m" },
  [METRIC_LOC_RECALL_25] = { "loc_recall_25m", "% 25 m" },
  [METRIC_HEADING_MEAN] = { "heading_mean_deg", "mean deg" },
  [METRIC_HEADING_MEDIAN] = { "heading_median_deg", "median deg" },
  [METRIC_HEADING_RECALL_5] = { "heading_recall_5deg", "% 5 deg" },
  [METRIC_HEADING_RECALL_10] = { "heading_recall_10deg", "% 10 deg" },
};

static void
print_json (const Scores *scores, guint files)
{
  g_autoptr (json_object) json = json_object_new_object ();
  /* Backwards, so that a terrain which somebody named "all" cannot take the place of the total. */
  for (guint i = scores->groups->len; i-- > 0;)
    {
      const ScoreGroup *group = &g_array_index (scores->groups, ScoreGroup, i);
      json_object *entry = json_add_object (json, group->name);
      json_set_integer (entry, "n", (gint64)group->scenes);
      for (Metric metric = 0; metric <= METRIC_HEADING_RECALL_10; metric++)
        {
          g_autofree char *deviation_key = g_strconcat (metrics[metric].key, "_std", NULL);
          json_set_real (entry, metrics[metric].key, group->metrics[metric].mean, 6);
          if (files > 1)
            json_set_real (entry, deviation_key, group->metrics[metric].deviation, 6);
        }
    }
  json_set_text (json, "split", scores->split);
  cli_print_json (json);
}

static void
print_table (const Scores *scores, guint files)
{
  gboolean headings = !isnan (g_array_index (scores->groups, ScoreGroup, 0).metrics[METRIC_HEADING_MEAN].mean);
  Metric last = headings ? METRIC_HEADING_RECALL_10 : METRIC_LOC_RECALL_25;
  int width = files > 1 ? 14 : 11;
  printf ("%-14s%8s", scores->split, "scenes");
  for (Metric metric = 0; metric <= last; metric++)
    printf ("%*s", width, metrics[metric].heading);
  putchar ('\n');

  for (guint i = 0; i < scores->groups->len; i++)
    {
      const ScoreGroup *group = &g_array_index (scores->groups, ScoreGroup, i);
      g_autofree char *name = grid_printable (group->name);
      printf ("%-14s%8s", name, text_count (group->scenes).text);
      for (Metric metric = 0; metric <= last; metric++)
        if (files > 1)
          printf ("%7.1f ± %4.1f", group->metrics[metric].mean, group->metrics[metric].deviation);
        else
          printf ("%*.1f", width, group->metrics[metric].mean);
      putchar ('\n');
    }
}

static gboolean
cmd_score (Invocation *call, GError **error)
{
  g_autofree char *split = NULL, *baseline = NULL;
  g_auto (GStrv) columns = NULL;
  const GOptionEntry entries[] = {
    { "split", 0, 0, G_OPTION_ARG_FILENAME, &split, "train, dev, test or test_buffered (default: by the ids)", "S" },
    { "baseline", 0, 0, G_OPTION_ARG_FILENAME, &baseline, "Score the crop's centre instead of a file", "center" },
    { "column", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &columns, "Name the column of scene_id, x, y or heading",
      "ROLE=NAME" },
    G_OPTION_ENTRY_NULL,
  };
  if (!cli_parse (call, entries, error))
    return FALSE;
  guint files = g_strv_length (call->args);
  if (baseline ? files > 0 || !g_strv_contains ((const char *[]){ "center", "centre", NULL }, baseline) : files == 0)
    return fail (error, "score: give either prediction files or --baseline center");

  g_autoptr (Manifest) manifest = cli_open (call, MANIFEST_READ, error);
  ScoreOptions options = { (const char *const *)call->args,
                           split,
                           { .context = &call->context, .columns = (const char *const *)columns } };
  g_auto (Scores) scores = { 0 };
  if (!manifest || !pipeline_require (manifest, STAGE_SPLIT, error)
      || !publish_score (manifest, &options, &scores, error))
    return FALSE;
  (call->json ? print_json : print_table) (&scores, files);
  return TRUE;
}

const Command command_score = {
  .name = "score",
  .group = GROUP_SHARE,
  .summary = "Compute GOOSELoc's metrics from predictions",
  .operands = "[PREDICTIONS...]",
  .max_operands = G_MAXUINT,
  .reports = TRUE,
  .example = "gooseprep -C dataset score --baseline center --split dev",
  .run = cmd_score,
};
