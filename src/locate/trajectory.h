/* Trajectories: runs of scenes with less than a minute between them. */
#pragma once

#include "base/scene.h"

/* For scenes in time order. A scene that has a position and no id joins the nearest earlier scene of its run that has
 * one, or else the nearest later one. A run without any gets the next number above `highest` and the set's own. */
void trajectories_number (SceneSet *set, gint64 highest);
