#include "formats/bag/picture.h"

#include "base/error.h"
#include "base/image-codecs.h"
#include "formats/bag/bayer.h"

struct Encoding
{
  const char *name;
  guint8 samples, sample_bytes; /* of a pixel */
  gboolean blue_first;
  gboolean mosaic;
  guint8 red_x, red_y;
};

#define BAYER(name, bytes, x, y)                                                                                       \
  {                                                                                                                    \
    name, 1, bytes, FALSE, TRUE, x, y                                                                                  \
  }
#define PLAIN(name, samples, bytes, blue_first)                                                                        \
  {                                                                                                                    \
    name, samples, bytes, blue_first, FALSE, 0, 0                                                                      \
  }

static const Encoding encodings[] = {
  PLAIN ("rgb8", 3, 1, FALSE),     PLAIN ("bgr8", 3, 1, TRUE),      PLAIN ("rgba8", 4, 1, FALSE),
  PLAIN ("bgra8", 4, 1, TRUE),     PLAIN ("mono8", 1, 1, FALSE),    PLAIN ("8UC1", 1, 1, FALSE),
  PLAIN ("rgb16", 3, 2, FALSE),    PLAIN ("bgr16", 3, 2, TRUE),     PLAIN ("mono16", 1, 2, FALSE),
  BAYER ("bayer_rggb8", 1, 0, 0),  BAYER ("bayer_grbg8", 1, 1, 0),  BAYER ("bayer_gbrg8", 1, 0, 1),
  BAYER ("bayer_bggr8", 1, 1, 1),  BAYER ("bayer_rggb16", 2, 0, 0), BAYER ("bayer_grbg16", 2, 1, 0),
  BAYER ("bayer_gbrg16", 2, 0, 1), BAYER ("bayer_bggr16", 2, 1, 1),
};

static gboolean
mentions (Bytes text, const char *word)
{
  return text.size > 0 && memmem (text.data, text.size, word, strlen (word));
}

/* A compressed picture's is like "bayer_rggb8; jpeg compressed ", where the mosaic itself was compressed, or else ends
 * in "compressed bgr8". */
static const Encoding *
encoding_of (const ImageMessage *message)
{
  for (const Encoding *encoding = encodings; encoding < encodings + G_N_ELEMENTS (encodings); encoding++)
    if (message->compressed ? encoding->mosaic && bytes_start_with (message->encoding, encoding->name)
                                  && !mentions (message->encoding, " bgr") && !mentions (message->encoding, " rgb")
                            : bytes_are (message->encoding, encoding->name))
      return encoding;
  return NULL;
}

gboolean
picture_is_readable (const ImageMessage *message)
{
  if (!message->compressed)
    return encoding_of (message) != NULL;
  return image_format (message->data.data, message->data.size) != IMAGE_UNKNOWN
         && !bytes_start_with (message->encoding, "16UC1");
}

gboolean
picture_check (const ImageMessage *message, Picture *picture, GError **error)
{
  *picture = (Picture){ encoding_of (message), IMAGE_UNKNOWN,       message->width, message->height,
                        message->step,         message->big_endian, message->data };
  const Encoding *encoding = picture->encoding;
  if (!picture_is_readable (message))
    {
      g_autofree char *name = bag_text (message->encoding);
      return fail (error, "pictures in \"%s\" are not read, only RGB, BGR, mono, Bayer, JPEG and PNG", name);
    }
  if (message->compressed)
    {
      picture->format = image_format (message->data.data, message->data.size);
      if (!image_read_size (message->data.data, message->data.size, &picture->width, &picture->height, error))
        return FALSE;
    }
  if (!image_check_size (picture->width, picture->height, error))
    return FALSE;
  if (MIN (picture->width, picture->height) < (encoding && encoding->mosaic ? 2 : 1))
    return fail (error, "a picture of %u x %u px is too small", picture->width, picture->height);
  if (encoding && !message->compressed
      && (picture->step < (guint64)picture->width * encoding->samples * encoding->sample_bytes
          || (guint64)picture->step * picture->height > picture->data.size))
    return fail (error, "the picture claims %u x %u px in rows of %u bytes, but holds %s bytes", picture->width,
                 picture->height, picture->step, text_count (picture->data.size).text);
  return TRUE;
}

guint
picture_top_row (guint height, guint rows)
{
  return rows > 0 && rows < height ? (height - rows) / 2 : 0;
}

/* A byte a channel, in the order of Image. Of a 16-bit sample that is the high one. */
static Image
repack (const Picture *picture)
{
  const Encoding *encoding = picture->encoding;
  Image image = image_new (picture->width, picture->height, encoding->samples == 1 ? IMAGE_GREY : IMAGE_RGB);
  gsize pixel_bytes = (gsize)encoding->samples * encoding->sample_bytes;
  gsize high_byte = encoding->sample_bytes == 2 && !picture->big_endian;
  for (gsize y = 0; y < image.height; y++)
    for (gsize channel = 0; channel < image.channels; channel++)
      {
        gsize sample = encoding->blue_first ? 2 - channel : channel;
        const guint8 *from = picture->data.data + y * picture->step + sample * encoding->sample_bytes + high_byte;
        guint8 *to = image_pixel (&image, 0, y) + channel;
        for (gsize x = 0, width = image.width, channels = image.channels; x < width; x++)
          to[x * channels] = from[x * pixel_bytes];
      }
  return image;
}

/* `pixels` borrows from the message or from `owned`. */
static gboolean
read_pixels (const Picture *picture, Image *owned, Image *pixels, GError **error)
{
  const Encoding *encoding = picture->encoding;
  if (picture->format != IMAGE_UNKNOWN || !encoding)
    {
      if (!image_decode (picture->data.data, picture->data.size, 0, owned, error))
        return FALSE;
      if (encoding)
        {
          /* The decoder has made three equal channels of the mosaic. */
          for (gsize i = 0; i < (gsize)owned->width * owned->height; i++)
            owned->pixels[i] = owned->pixels[IMAGE_RGB * i];
          *owned = (Image){ owned->pixels, owned->width, owned->height, IMAGE_GREY, owned->width };
        }
    }
  else if (encoding->sample_bytes > 1 || encoding->samples > IMAGE_RGB || encoding->blue_first)
    *owned = repack (picture);
  else
    {
      *pixels
          = (Image){ (guint8 *)picture->data.data, picture->width, picture->height, encoding->samples, picture->step };
      return TRUE;
    }
  *pixels = *owned;
  return TRUE;
}

static gboolean
encode (const Picture *picture, guint top, guint rows, int jpeg_quality, GByteArray *file, GError **error)
{
  g_auto (Image) owned = { 0 }, coloured = { 0 };
  Image pixels;
  if (!read_pixels (picture, &owned, &pixels, error))
    return FALSE;
  if (picture->encoding && picture->encoding->mosaic)
    {
      coloured = image_new (pixels.width, rows, IMAGE_RGB);
      bayer_to_rgb (&pixels, picture->encoding->red_x, picture->encoding->red_y, top, &coloured);
      pixels = coloured;
    }
  else
    {
      pixels.pixels = image_pixel (&pixels, 0, top);
      pixels.height = rows;
    }
  return jpeg_quality ? image_encode_jpeg (&pixels, jpeg_quality, file, error)
                      : image_encode_png (&pixels, file, error);
}

gboolean
picture_write (const Picture *picture, guint rows, int jpeg_quality, GByteArray *file, GError **error)
{
  guint top = picture_top_row (picture->height, rows);
  rows = rows > 0 ? MIN (rows, picture->height) : picture->height;
  g_byte_array_set_size (file, 0);
  if (picture->encoding)
    return encode (picture, top, rows, jpeg_quality, file, error);

  if (rows == picture->height)
    g_byte_array_append (file, picture->data.data, (guint)picture->data.size);
  else if (picture->format == IMAGE_JPEG
           && !image_cut_jpeg (picture->data.data, picture->data.size, top, rows, file, error))
    return FALSE;
  return file->len > 0 || encode (picture, top, rows, picture->format == IMAGE_JPEG ? jpeg_quality : 0, file, error);
}
