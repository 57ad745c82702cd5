#include "pipeline/shapes.h"

#include "base/error.h"
#include "base/image.h"

gboolean
shape_check (const FileRecord *file, const char *path, const Settings *settings, GError **error)
{
  if (g_str_equal (file->modality, MODALITY_LIDAR))
    return file->size % SWEEP_POINT_BYTES == 0 || file->withheld
           || fail (error, "its size is no multiple of %d bytes, a point's", SWEEP_POINT_BYTES);

  gboolean is_crop = g_str_equal (file->modality, MODALITY_AERIAL);
  if (!is_crop && !g_str_has_prefix (file->modality, MODALITY_CAMERAS))
    return TRUE;
  g_autofree char *bytes = NULL;
  gsize size;
  g_auto (Image) image = { 0 };
  if (!g_file_get_contents (path, &bytes, &size, error) || !image_decode (bytes, size, 0, &image, error))
    return FALSE;
  return !is_crop || (image.width == settings->crop_size_px && image.height == settings->crop_size_px)
         || fail (error, "it has %u x %u pixels, and crop.size is %" G_GINT64_FORMAT, image.width, image.height,
                  settings->crop_size_px);
}
