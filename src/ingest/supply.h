/* Brings the ledger in line with the chosen frames, within the caller's transaction. */
#pragma once

#include "ingest/intake.h"

/* Removes the files that are no longer chosen. Where a source that stays can no longer give them, that is an error
 * which names `override`, the option that allows it; NULL allows it. */
gboolean supply_drop_surplus (Intake *intake, const char *override, GError **error);

typedef enum
{
  SUPPLY_ALL,
  SUPPLY_AT_HAND, /* leaves it to `build` to miss a source, and to restore the files of those that were not named */
} SupplyExtent;

/* Puts in the chosen frames that are not there as they should be. `command` starts its notes. */
gboolean supply_frames (Intake *intake, SupplyExtent extent, const char *command, GError **error);
