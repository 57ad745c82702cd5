/* What makes one split better than another. Costs are in per cent of the scenes: withholding 1 % of them costs 1.
 *
 * A tally here counts the kept scenes, and the rest are withheld. */
#pragma once

#include "analysis/balance.h"

typedef struct
{
  const Balance *balance;
  double scenes;        /* kept and withheld */
  double lesser_weight; /* of the gaps other than the worst */

  /* In the layout of a tally. The gaps are scratch space, so a judge belongs to one thread. */
  double *gaps_pp, *strain_weights;
} Judge;

/* `at_risk` of the scenes are withheld under some choice. */
Judge judge_new (const Balance *balance, gint64 scenes, gint64 at_risk);
void judge_clear (Judge *judge);

/* The cost, and two of its parts. */
double judge_cost (const Judge *judge, const gint64 *tally);
double judge_withheld (const Judge *judge, const gint64 *tally);
double judge_emptiness (const Judge *judge, const gint64 *tally);

/* A smooth measure of all gaps, which shows a search the way where the worst alone does not. */
double judge_strain (const Judge *judge, const gint64 *tally);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Judge, judge_clear)
