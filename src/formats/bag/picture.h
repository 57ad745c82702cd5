/* From an Image or a CompressedImage to a picture's file. */
#pragma once

#include "base/image.h"
#include "formats/bag/messages.h"

typedef struct Encoding Encoding;

/* A message that was found to hold what it claims to. */
typedef struct
{
  const Encoding *encoding; /* NULL for a finished JPEG or PNG */
  ImageFormat format;       /* IMAGE_UNKNOWN unless it is compressed */
  guint width, height, step;
  gboolean big_endian;
  Bytes data;
} Picture;

/* FALSE for what is no photograph, such as depth, and for encodings that are not read. */
gboolean picture_is_readable (const ImageMessage *message);

gboolean picture_check (const ImageMessage *message, Picture *picture, GError **error);

/* The first of the middle `rows` rows; 0 if that is 0, or the picture has no more. */
guint picture_top_row (guint height, guint rows);

/* Writes those rows. What came as JPEG or PNG stays so, and is copied if all rows are kept. Raw pixels become a JPEG,
 * or a PNG if `jpeg_quality` is 0. */
gboolean picture_write (const Picture *picture, guint rows, int jpeg_quality, GByteArray *file, GError **error);
