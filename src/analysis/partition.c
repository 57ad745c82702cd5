#include "analysis/partition.h"

#include "analysis/cover.h"

void
partition_solve (const Partition *partition, guint threads G_GNUC_UNUSED, guint8 *group_splits,
                 guint8 *candidate_splits)
{
  g_autofree guint *sizes = g_new0 (guint, partition->groups);
  for (guint i = 0; i < partition->count; i++)
    sizes[partition->candidates[i].group]++;

  /* Each group goes to the split that is furthest behind its ratio. */
  double counts[SPLIT_COUNT] = { 0 };
  const double *ratios = partition->balance->ratios;
  for (guint group = 0; group < partition->groups; group++)
    {
      guint8 best = partition->group_splits[group];
      for (guint8 split = 0; partition->group_splits[group] == SPLIT_NONE && split < SPLIT_COUNT; split++)
        if (ratios[split] > 0 && (best == SPLIT_NONE || counts[split] * ratios[best] < counts[best] * ratios[split]))
          best = split;
      group_splits[group] = best;
      counts[best % SPLIT_COUNT] += sizes[group];
    }

  g_autofree Window *windows = g_new (Window, partition->count);
  for (guint i = 0; i < partition->count; i++)
    {
      const Candidate *candidate = &partition->candidates[i];
      guint8 split = group_splits[candidate->group];
      windows[i] = candidate->window;
      candidate_splits[i] = candidate->barred & split_bit (split) ? SPLIT_NONE : split;
    }
  if (partition->reach_px)
    cover_overlaps (windows, candidate_splits, partition->count, partition->reach_px);
}
