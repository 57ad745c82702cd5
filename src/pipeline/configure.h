/* Changing a dataset's settings. */
#pragma once

#include "base/context.h"
#include "manifest/manifest.h"

/* Makes all of the KEY=VALUE changes or none. The list ends with NULL. */
gboolean pipeline_configure (Manifest *manifest, const Context *context, const char *const *assignments,
                             GError **error);

/* Unless `crs` was chosen, makes it that of the imagery, where that is known. Within the caller's transaction. */
gboolean pipeline_derive_crs (Manifest *manifest, const Context *context, GError **error);
