/* Says why scenes found no pose in the logs. */
#pragma once

#include "base/context.h"
#include "locate/pose.h"

/* A warning for each drive that has such scenes, with both time spans and the clock offset that would explain them. */
void coverage_explain (const Logs *logs, const SceneSet *set, const Context *context);
