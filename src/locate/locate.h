/* The stage `locate`: from the sources' facts to each scene's pose, place on the map, labels and crop window. */
#pragma once

#include "base/context.h"
#include "manifest/manifest.h"

/* Replaces the located scenes, within the caller's transaction. */
gboolean locate_scenes (Manifest *manifest, const Context *context, GError **error);
