/* Counting what is in the files of labelled frames. */
#pragma once

#include "base/context.h"
#include "manifest/census.h"

/* A Census for each of the set's scenes; free it with g_free. Only frames that are new or changed are read. */
Census *census_take (Manifest *manifest, SceneSet *set, const Context *context, GError **error);
