#pragma once

#include <glib.h>

/* libFuzzer's entry point. */
int LLVMFuzzerTestOneInput (const guint8 *data, gsize size);
