/* Holding a tile against what the manifest and the scene tables record of it. */
#pragma once

#include "imagery/courier.h"
#include "imagery/fetch.h"

/* Fills a slot, and deals with a mismatch as the options say. */
gboolean slot_settle (const SlotPlan *plan, Courier *courier, Slot *slot, const FetchOptions *options, GError **error);

/* The flight date that a scene's table gives, if the tile under its vehicle contradicts it and the user has not
 * accepted that yet. Otherwise NULL. */
char *slot_contradicted_date (const SlotPlan *plan, const Slot *slot, const Scene *scene);

FillFlags fill_flags (const FetchOptions *options);
