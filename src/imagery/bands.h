/* Which of a raster's bands are its colours and its mask, and reading them. */
#pragma once

#include "base/gdal.h"
#include "imagery/patch.h"

typedef enum
{
  MASK_NONE,
  MASK_ALPHA,
  MASK_OF_DATASET,
} MaskKind;

typedef struct
{
  int rgb[IMAGE_RGB]; /* GDAL's band numbers; three times the same for grey */
  MaskKind mask;
  int alpha;
  gboolean has_nodata;
  guint8 nodata[IMAGE_RGB];
} Bands;

gboolean bands_choose (GDALDatasetH dataset, Bands *bands, GError **error);

/* Reads the pixels from column x and row y on. Their cover tells what is masked or was never written. */
gboolean bands_read (GDALDatasetH dataset, const Bands *bands, int x, int y, const Patch *patch, GError **error);
