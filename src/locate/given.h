/* What the sources say of each scene, with rival values settled. */
#pragma once

#include "base/context.h"
#include "base/scene.h"
#include "manifest/manifest.h"

/* One row for each due scene, by time and then by id, with its time, date and labels. */
SceneSet *given_gather (Manifest *manifest, const Context *context, GError **error);
