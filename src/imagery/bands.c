#include "imagery/bands.h"

#include "base/error.h"

#include <cpl_conv.h>
#include <string.h>

enum
{
  SAMPLES_A_SIDE = 4,
  SAMPLE_PX = 64,
  HALF_OPAQUE = 128,
};

static int
band_tagged (GDALDatasetH dataset, GDALColorInterp tag)
{
  for (int band = 1; band <= GDALGetRasterCount (dataset); band++)
    if (GDALGetRasterColorInterpretation (GDALGetRasterBand (dataset, band)) == tag)
      return band;
  return 0;
}

/* Writers tag any fourth band as alpha, infrared too. Real alpha is clear or opaque nearly everywhere. */
static gboolean
looks_like_alpha (GDALRasterBandH band)
{
  int raster_width = GDALGetRasterBandXSize (band), raster_height = GDALGetRasterBandYSize (band);
  int width = MIN (SAMPLE_PX, raster_width), height = MIN (SAMPLE_PX, raster_height);
  int opaque = 0, between = 0;
  for (int i = 0; i < SAMPLES_A_SIDE * SAMPLES_A_SIDE; i++)
    {
      guint8 values[SAMPLE_PX * SAMPLE_PX];
      int x = (raster_width - width) / (2 * SAMPLES_A_SIDE) * (2 * (i % SAMPLES_A_SIDE) + 1);
      int y = (raster_height - height) / (2 * SAMPLES_A_SIDE) * (2 * (i / SAMPLES_A_SIDE) + 1);
      /* Damage is reported when a crop needs the place, and reads it afresh. */
      if (GDALRasterIO (band, GF_Read, x, y, width, height, values, width, height, GDT_Byte, 0, 0) != CE_None)
        continue;
      for (int n = 0; n < width * height; n++)
        {
          opaque += values[n] == 255;
          between += values[n] != 255 && values[n] != 0;
        }
    }
  GDALFlushCache (GDALGetBandDataset (band));
  return between <= opaque;
}

static gboolean
check_colour_band (GDALRasterBandH band, GError **error)
{
  if (GDALGetRasterDataType (band) != GDT_Byte)
    return fail (error, "its pixels are %s, not bytes; convert it with `gdal_translate -ot Byte -scale`",
                 GDALGetDataTypeName (GDALGetRasterDataType (band)));
  if (GDALGetRasterColorInterpretation (band) == GCI_PaletteIndex)
    return fail (error, "its colours are in a palette; convert it with `gdal_translate -expand rgb`");
  return TRUE;
}

gboolean
bands_choose (GDALDatasetH dataset, Bands *bands, GError **error)
{
  int count = GDALGetRasterCount (dataset);
  if (count == 0)
    return fail (error, "it has no bands");
  *bands = (Bands){ .rgb = { band_tagged (dataset, GCI_RedBand), band_tagged (dataset, GCI_GreenBand),
                             band_tagged (dataset, GCI_BlueBand) },
                    .alpha = band_tagged (dataset, GCI_AlphaBand),
                    .has_nodata = TRUE };
  gboolean tagged = bands->rgb[0] && bands->rgb[1] && bands->rgb[2];
  for (int i = 0; i < IMAGE_RGB; i++)
    {
      if (!tagged)
        bands->rgb[i] = count >= IMAGE_RGB ? i + 1 : 1;
      GDALRasterBandH band = GDALGetRasterBand (dataset, bands->rgb[i]);
      if (!check_colour_band (band, error))
        return FALSE;
      int is_set;
      double nodata = GDALGetRasterNoDataValue (band, &is_set);
      bands->has_nodata &= is_set && nodata >= 0 && nodata <= 255;
      bands->nodata[i] = bands->has_nodata ? (guint8)nodata : 0;
    }

  int mask_flags = GDALGetMaskFlags (GDALGetRasterBand (dataset, bands->rgb[0]));
  if ((mask_flags & GMF_PER_DATASET) && !(mask_flags & GMF_ALPHA))
    bands->mask = MASK_OF_DATASET;
  else if (bands->alpha && looks_like_alpha (GDALGetRasterBand (dataset, bands->alpha)))
    bands->mask = MASK_ALPHA;
  return TRUE;
}

static gboolean
read_cover (GDALDatasetH dataset, const Bands *bands, int x, int y, const Patch *patch)
{
  int width = (int)patch->rect.width, height = (int)patch->rect.height;
  GDALRasterBandH first = GDALGetRasterBand (dataset, bands->rgb[0]);
  int status = GDALGetDataCoverageStatus (first, x, y, width, height, GDAL_DATA_COVERAGE_STATUS_DATA, NULL);
  if (status == GDAL_DATA_COVERAGE_STATUS_EMPTY || bands->mask == MASK_NONE)
    {
      patch_set_cover (patch, status == GDAL_DATA_COVERAGE_STATUS_EMPTY ? COVER_UNWRITTEN : COVER_IMAGERY);
      return TRUE;
    }

  GDALRasterBandH mask
      = bands->mask == MASK_ALPHA ? GDALGetRasterBand (dataset, bands->alpha) : GDALGetMaskBand (first);
  if (GDALRasterIO (mask, GF_Read, x, y, width, height, patch->cover, width, height, GDT_Byte, 0,
                    (int)patch->pixels.stride)
      != CE_None)
    return FALSE;
  guint8 least = bands->mask == MASK_ALPHA ? HALF_OPAQUE : 1;
  for (int row = 0; row < height; row++)
    for (guint8 *cover = patch_cover (patch, patch->rect.x, patch->rect.y + row), *end = cover + width; cover < end;
         cover++)
      *cover = *cover >= least ? COVER_IMAGERY : COVER_MASKED;
  return TRUE;
}

/* Of corrupt or missing data, libjpeg and libtiff's decoders only warn, and make up the pixels. */
static gboolean
warned_of_damage (void)
{
  const char *message = CPLGetLastErrorMsg ();
  return strstr (message, "Corrupt JPEG") || strstr (message, "Premature end") || strstr (message, "PackBitsDecode");
}

gboolean
bands_read (GDALDatasetH dataset, const Bands *bands, int x, int y, const Patch *patch, GError **error)
{
  int width = (int)patch->rect.width, height = (int)patch->rect.height;
  guint8 *const *channels = patch->pixels.channels;
  CPLErrorReset ();
  if (GDALDatasetRasterIO (dataset, GF_Read, x, y, width, height, channels[0], width, height, GDT_Byte, IMAGE_RGB,
                           (int *)bands->rgb, 1, (int)patch->pixels.stride, (int)(channels[1] - channels[0]))
          != CE_None
      || warned_of_damage () || !read_cover (dataset, bands, x, y, patch))
    return fail_gdal (error, "it is damaged at column %d, row %d", x, y);
  return TRUE;
}
