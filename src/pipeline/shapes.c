#include "pipeline/shapes.h"

#include "base/error.h"
#include "base/gdal.h"
#include "base/image.h"

enum
{
  POINT_BYTES = 4 * sizeof (float)
};

static gboolean
decode_picture (const char *path, guint *width, guint *height, GError **error)
{
  g_autofree char *bytes = NULL;
  gsize size;
  g_auto (Image) image = { 0 };
  if (!g_file_get_contents (path, &bytes, &size, error) || !image_decode (bytes, size, 0, &image, error))
    return FALSE;
  *width = image.width;
  *height = image.height;
  return TRUE;
}

static gboolean
decode_geotiff (const char *path, guint *width, guint *height, GError **error)
{
  gdal_prepare ();
  g_auto (GDALDatasetH) raster = GDALOpenEx (path, GDAL_OF_RASTER | GDAL_OF_VERBOSE_ERROR,
                                             (const char *[]){ "GTiff", NULL }, NULL, (const char *[]){ NULL });
  if (!raster)
    return fail_gdal (error, "it is no GeoTIFF");
  int columns = GDALGetRasterXSize (raster), rows = GDALGetRasterYSize (raster);
  if (GDALGetRasterCount (raster) != IMAGE_RGB || (gint64)columns * rows > IMAGE_MAX_PIXELS)
    return fail (error, "it has %d bands of %d x %d pixels", GDALGetRasterCount (raster), columns, rows);

  g_auto (Image) image = image_new (*width = (guint)columns, *height = (guint)rows, IMAGE_RGB);
  return GDALDatasetRasterIO (raster, GF_Read, 0, 0, columns, rows, image.pixels, columns, rows, GDT_Byte, IMAGE_RGB,
                              NULL, 0, 0, 0)
             == CE_None
         || fail_gdal (error, "its pixels do not decode");
}

gboolean
shape_check (const FileRecord *file, const char *path, const Settings *settings, GError **error)
{
  if (g_str_equal (file->modality, MODALITY_LIDAR))
    return file->size % POINT_BYTES == 0 || fail (error, "its size is no multiple of %d bytes, a point's", POINT_BYTES);

  gboolean is_crop = g_str_equal (file->modality, MODALITY_AERIAL);
  if (!is_crop && !g_str_has_prefix (file->modality, "cameras/"))
    return TRUE;
  guint width, height;
  if (!(g_str_has_suffix (path, ".tif") ? decode_geotiff : decode_picture) (path, &width, &height, error))
    return FALSE;
  return !is_crop || (width == settings->crop_size_px && height == settings->crop_size_px)
         || fail (error, "it has %u x %u pixels, and crop.size is %" G_GINT64_FORMAT, width, height,
                  settings->crop_size_px);
}
