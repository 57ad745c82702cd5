/* The command `ingest`: records drives, logs, bags and tables as sources of a dataset. */
#pragma once

#include "ingest/options.h"
#include "manifest/manifest.h"

/* Records all of `places`, which are paths and URLs and end with NULL, or nothing. */
gboolean ingest_run (Manifest *manifest, const Context *context, const char *const *places,
                     const IngestOptions *options, GError **error);
