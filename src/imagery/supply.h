/* Filling the slots of a plan, on several threads. */
#pragma once

#include "imagery/fetch.h"
#include "imagery/slots.h"

/* Says first what it is going to download. Returns the tiles that there are. */
TileSet *supply_run (SlotPlan *plan, const Context *context, const FetchOptions *options, GError **error);

/* What supply_run would download, as PlannedDownload *. */
GPtrArray *supply_foresee (const SlotPlan *plan, const Context *context, const FetchOptions *options, GError **error);
