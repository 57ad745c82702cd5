/* From a scene's position to its place on the map: coordinates, both headings, cell and crop window. Whatever of these
 * a table gave is kept, and has to agree with the position. */
#pragma once

#include "base/scene.h"
#include "geo/projection.h"
#include "manifest/settings.h"

gboolean place_scene (SceneSet *set, Scene *scene, const Settings *settings, Projection *projection, GError **error);
