/* The shards' README.md: a dataset card for the Hugging Face Hub. */
#pragma once

#include "publish/pack/plan.h"

/* Whether any sample has a crop, turned or not, so that the imagery's terms apply. */
gboolean card_covers_crops (const Plan *plan);

GString *card_write (const Plan *plan, Manifest *manifest, GError **error);
