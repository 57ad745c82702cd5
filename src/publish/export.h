/* The stage `export`: writes the metadata, the README, the licence and the checksums, and moves the files of withheld
 * scenes out of a loader's way. */
#pragma once

#include "base/context.h"
#include "manifest/manifest.h"

gboolean publish_export (Manifest *manifest, const Context *context, GError **error);
