/* What is published beside the scenes: the sensors' calibration and the imagery's terms. And when scenes were first
 * published. */
#pragma once

#include "base/scene.h"
#include "manifest/manifest.h"

/* Of each key, by its path, the value as JSON that the highest-ranked source gave. */
GTree *manifest_load_calibration (Manifest *manifest, GError **error);

/* `*text` is that of a calibration.yaml which came with a drive, or NULL. */
gboolean manifest_load_given_calibration (Manifest *manifest, char **text, GError **error);

/* All but the title may be NULL. */
typedef struct
{
  char *title, *licence, *licence_url, *credit;
} ImageryTerms;

/* An array of ImageryTerms. */
GPtrArray *manifest_load_imagery_terms (Manifest *manifest, GError **error);

/* Makes the kept scenes that were never published before the next cohort. */
gboolean manifest_add_cohort (Manifest *manifest, GError **error);

/* Fills in a number for each of the set's scenes that was published. */
gboolean manifest_load_cohorts (Manifest *manifest, SceneSet *set, guint *cohorts, GError **error);

gboolean manifest_has_terrain_from_ways (Manifest *manifest, gboolean *has, GError **error);
