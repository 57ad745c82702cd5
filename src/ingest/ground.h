/* Reads a drive's point and pixel labels for what they tell of the ground. The files themselves are not kept. */
#pragma once

#include "ingest/scan.h"

gboolean ground_record (Manifest *manifest, const Context *context, const Find *find, const Scan *scan,
                        gint64 source_id, GError **error);
