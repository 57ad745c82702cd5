/* The scenes as this stage sees them: with their windows, their groups, and what a generation has decided so far. */
#pragma once

#include "geo/overlap.h"
#include "manifest/settings.h"
#include "manifest/splits.h"

#define NO_GROUP G_MAXUINT

typedef struct
{
  const Settings *settings;
  SceneSet *set;
  guint count;
  Assignment *assignments;

  Window *windows;
  gint64 size_px, reach_px; /* without and with the buffer; 0 where there is no map */

  char *grouping;         /* under which the manifest remembers these groups */
  GPtrArray *group_names; /* by group */
  guint *groups;          /* by scene; NO_GROUP if it lacks what they are told by, or takes no part */
} Roster;

/* With the assignments of `generation`, or with none if that is 0. */
Roster *roster_load (Manifest *manifest, gint64 generation, GError **error);
void roster_free (Roster *roster);

/* A scene that an earlier stage withheld does not. */
static inline gboolean
roster_takes_part (const Roster *roster, guint row)
{
  return !roster->set->scenes[row].withheld_reason;
}

/* SPLIT_NONE for a scene that is not kept. */
static inline Split
roster_kept_in (const Roster *roster, guint row)
{
  const Assignment *assignment = &roster->assignments[row];
  return assignment->standing == STANDING_KEPT && roster_takes_part (roster, row) ? assignment->split : SPLIT_NONE;
}

/* All windows, of which the kept are marked with split_bit. */
OverlapIndex *roster_index (const Roster *roster, gint64 reach_px);

/* For each group, the set of splits in which it has kept scenes. */
guint8 *roster_group_splits (const Roster *roster);

/* Notes in the assignments what the kept scenes leak. */
void roster_note_leaks (Roster *roster);

/* Fails if they leak more than is noted. */
gboolean roster_check_leaks (const Roster *roster, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Roster, roster_free)
