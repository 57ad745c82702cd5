/* crop-floor MOSAIC OUT_DIR < JOBS
 *
 * Prints the seconds that one core needs for only the work that no cropper can avoid. JOBS has tab-separated lines:
 * "block TIFF NUMBER" for each block to decode, and "crop COLUMN ROW" for each crop to encode, hash and write durably.
 * Putting a crop's pixels together is not timed. */
#include <fcntl.h>
#include <gdal.h>
#include <glib.h>
#include <stdio.h>
#include <stdlib.h>
#include <tiffio.h>
#include <unistd.h>

#include <jpeglib.h>
#include <openssl/sha.h>

enum
{
  SIZE_PX = 1024,
  QUALITY = 95,
  PICTURE_BYTES = SIZE_PX * SIZE_PX * 3,
};

static void
check (gboolean done, const char *what)
{
  if (!done)
    g_error ("cannot %s", what);
}

static gint64
time_block (const char *path, guint number, TIFF **tiff, guint8 *pixels)
{
  if (!*tiff || !g_str_equal (TIFFFileName (*tiff), path))
    {
      g_clear_pointer (tiff, TIFFClose);
      *tiff = TIFFOpen (path, "r");
    }
  gint64 start_us = g_get_monotonic_time ();
  check (*tiff && TIFFReadEncodedTile (*tiff, number, pixels, PICTURE_BYTES) > 0, "decode a block");
  return g_get_monotonic_time () - start_us;
}

static unsigned long
encode (guint8 *pixels, guint8 *file)
{
  unsigned long size = PICTURE_BYTES;
  struct jpeg_error_mgr errors;
  struct jpeg_compress_struct encoder = { .err = jpeg_std_error (&errors) };
  jpeg_create_compress (&encoder);
  jpeg_mem_dest (&encoder, &file, &size);
  encoder.image_width = encoder.image_height = SIZE_PX;
  encoder.input_components = 3;
  encoder.in_color_space = JCS_RGB;
  jpeg_set_defaults (&encoder);
  jpeg_set_quality (&encoder, QUALITY, TRUE);
  JSAMPROW rows[SIZE_PX];
  for (gsize y = 0; y < SIZE_PX; y++)
    rows[y] = pixels + y * SIZE_PX * 3;
  jpeg_start_compress (&encoder, TRUE);
  jpeg_write_scanlines (&encoder, rows, SIZE_PX);
  jpeg_finish_compress (&encoder);
  jpeg_destroy_compress (&encoder);
  return size;
}

static gint64
time_crop (guint8 *pixels, guint8 *file, const char *path)
{
  gint64 start_us = g_get_monotonic_time ();
  unsigned long size = encode (pixels, file);
  SHA256 (file, size, (guint8[SHA256_DIGEST_LENGTH]){ 0 });
  int fd = open (path, O_WRONLY | O_CREAT | O_EXCL, 0666);
  check (fd >= 0 && write (fd, file, size) == (gssize)size, "write a crop");
  sync_file_range (fd, 0, 0, SYNC_FILE_RANGE_WRITE);
  close (fd);
  return g_get_monotonic_time () - start_us;
}

static gint64
time_sync (const GPtrArray *paths)
{
  gint64 start_us = g_get_monotonic_time ();
  for (guint i = 0; i < paths->len; i++)
    {
      int fd = open (paths->pdata[i], O_RDONLY);
      check (fd >= 0 && fsync (fd) == 0, "sync a crop");
      close (fd);
    }
  return g_get_monotonic_time () - start_us;
}

int
main (int argc, char **argv)
{
  GDALAllRegister ();
  GDALDatasetH mosaic = argc == 3 ? GDALOpen (argv[1], GA_ReadOnly) : NULL;
  check (mosaic != NULL, "open the mosaic");
  g_autofree guint8 *pixels = g_malloc (PICTURE_BYTES), *file = g_malloc (PICTURE_BYTES);
  g_autoptr (GPtrArray) paths = g_ptr_array_new_with_free_func (g_free);
  TIFF *tiff = NULL;
  gint64 spent_us = 0;
  for (char line[4096]; fgets (line, sizeof line, stdin);)
    {
      g_auto (GStrv) job = g_strsplit (line, "\t", -1);
      check (g_strv_length (job) == 3, "read a job");
      if (g_str_equal (job[0], "block"))
        {
          spent_us += time_block (job[1], (guint)atoi (job[2]), &tiff, pixels);
          continue;
        }
      check (GDALDatasetRasterIO (mosaic, GF_Read, atoi (job[1]), atoi (job[2]), SIZE_PX, SIZE_PX, pixels, SIZE_PX,
                                  SIZE_PX, GDT_Byte, 3, NULL, 3, SIZE_PX * 3, 1)
                 == CE_None,
             "read a window");
      char *path = g_strdup_printf ("%s/%d-%u.jpg", argv[2], getpid (), paths->len);
      g_ptr_array_add (paths, path);
      spent_us += time_crop (pixels, file, path);
    }
  printf ("%f\n", (double)(spent_us + time_sync (paths)) / G_USEC_PER_SEC);
  return 0;
}
