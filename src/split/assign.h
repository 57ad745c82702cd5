/* Who is kept in which split. Scenes are admitted by seniority, and each gives way to those before it:
 *
 *   1. those that are kept already
 *   2. those whose split a table gives, which give way only to scenes that gooseprep assigned
 *   3. those that were kept once, in the split that they had
 *   4. all others, with their groups, by analysis/partition.h */
#pragma once

#include "analysis/balance.h"
#include "split/roster.h"

typedef enum
{
  CAUSE_NONE,
  CAUSE_OVERLAP,
  CAUSE_UNFIT, /* for test */
  CAUSE_GROUP, /* it brings a split along, and its group is in another */
} Cause;

typedef struct
{
  Balance *balance;
  GHashTable *pins;     /* from a group's name to its Split */
  guint8 *group_splits; /* by group */
  guint open_groups;    /* how many of them there was a choice for */
  guint8 *causes;       /* by scene: why this stage withholds it */
  guint disputed;       /* scenes whose given split gives way to earlier assignments */
} Verdict;

/* Brings the roster's assignments up to date. `remembered` has the splits of the groups that the generation knows. */
Verdict *assign_scenes (Roster *roster, GHashTable *remembered, gboolean override_given, guint threads, GError **error);
void verdict_free (Verdict *verdict);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Verdict, verdict_free)
