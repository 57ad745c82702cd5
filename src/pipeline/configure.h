/* Changing a dataset's settings. */
#pragma once

#include "manifest/manifest.h"

/* Makes all of the KEY=VALUE changes or none. The list ends with NULL. */
gboolean pipeline_configure (Manifest *manifest, const char *const *assignments, GError **error);
