/* What truly comes of a choice of the groups' splits: who is kept, and at what cost. */
#pragma once

#include "analysis/border.h"
#include "analysis/cost.h"
#include "geo/overlap.h"

typedef struct
{
  guint8 *choice; /* as in analysis/border.h */
  guint8 *splits; /* by candidate; SPLIT_NONE if it is withheld */
  gint64 *tally;
  double cost;
} Outcome;

/* Tries one choice after another, and keeps the best. It belongs to one thread. */
typedef struct
{
  const Partition *partition;
  const Borders *borders;
  Judge judge;
  Outcome best, trial;

  /* private: of the exposed candidates */
  Window *windows;
  OverlapIndex *index;
} Contest;

/* Both choices start as the partition's, with even stances. */
Contest contest_new (const Partition *partition, const Borders *borders);
void contest_clear (Contest *contest);

/* Works out trial.choice. */
void contest_try (Contest *contest);

/* Takes over an outcome of the same partition as the best. */
void contest_adopt (Contest *contest, const Outcome *outcome);
