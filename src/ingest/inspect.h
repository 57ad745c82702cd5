/* The command `inspect`: what an input holds, with no dataset. */
#pragma once

#include "base/json.h"
#include "ingest/contents.h"

/* Is shown each log, table and bag of the input. */
typedef void (*InspectFunc) (const Contents *contents, const InputFormat *format, gpointer data);

gboolean ingest_inspect (const char *place, const IngestOptions *options, InspectFunc func, gpointer data,
                         GError **error);

/* The keys are those of gooseprep-inspect(1). */
void inspect_describe (const Contents *contents, const InputFormat *format, json_object *description);
