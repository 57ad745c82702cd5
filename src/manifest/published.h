/* What is published beside the scenes: the sensors' calibration and the imagery's terms. */
#pragma once

#include "manifest/manifest.h"

/* Of each key, by its path, the value as JSON that the highest-ranked source gave. */
GTree *manifest_load_calibration (Manifest *manifest, GError **error);

/* All but the title may be NULL. */
typedef struct
{
  char *title, *licence, *licence_url, *credit;
} ImageryTerms;

/* An array of ImageryTerms. */
GPtrArray *manifest_load_imagery_terms (Manifest *manifest, GError **error);
