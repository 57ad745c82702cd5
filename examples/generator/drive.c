/* A drive in the plain layout, its pose log and its labels. */
#include "sight.h"
#include "write.h"

#include "base/error.h"
#include "base/file.h"
#include "base/utc.h"
#include "geo/heading.h"
#include "geo/projection.h"

#include <archive.h>
#include <archive_entry.h>

#define FIX_INTERVAL_NS (NS_PER_S / 10)
#define OUTAGE_REACH_NS (2 * NS_PER_S)

typedef struct archive Archive;
typedef struct archive_entry ArchiveEntry;
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Archive, archive_write_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ArchiveEntry, archive_entry_free)

static const char *const cameras[] = { "front", "right", "back", "left" };

/* Where a drive's files go: into the archive if there is one, and else below the path. */
typedef struct
{
  const char *path;
  Archive *archive;
} Output;

static gboolean
put (const Output *output, const char *name, const GByteArray *content, GError **error)
{
  const char *data = (const char *)content->data;
  gsize size = content->len;
  if (!output->archive)
    {
      g_autofree char *path = g_build_filename (output->path, name, NULL);
      g_autofree char *folder = g_path_get_dirname (path);
      return folder_make (folder, error)
             && g_file_set_contents_full (path, data, (gssize)size, G_FILE_SET_CONTENTS_NONE, 0666, error);
    }

  /* With no time, which a zip would hold in the local zone. */
  g_autoptr (ArchiveEntry) entry = archive_entry_new ();
  archive_entry_set_pathname (entry, name);
  archive_entry_set_mode (entry, AE_IFREG | 0644);
  archive_entry_set_size (entry, (la_int64_t)size);
  if (archive_write_header (output->archive, entry) != ARCHIVE_OK
      || archive_write_data (output->archive, data, size) != (la_ssize_t)size)
    return fail (error, "cannot write %s: %s", output->path, archive_error_string (output->archive));
  return TRUE;
}

static gboolean
put_scene (const Output *output, const View *view, gint64 time_ns, GError **error)
{
  for (guint i = 0; i < G_N_ELEMENTS (cameras); i++)
    {
      g_autofree char *name = g_strdup_printf ("cameras/%s/%" G_GINT64_FORMAT ".jpg", cameras[i], time_ns);
      g_auto (Image) picture = camera_picture (view, 90.0 * i);
      g_autoptr (GByteArray) jpeg = g_byte_array_new ();
      if (!image_encode_jpeg (&picture, 88, jpeg, error) || !put (output, name, jpeg, error))
        return FALSE;
    }
  g_autofree char *name = g_strdup_printf ("lidar/%" G_GINT64_FORMAT ".bin", time_ns);
  g_autoptr (GByteArray) sweep = lidar_sweep (view);
  return put (output, name, sweep, error);
}

static gboolean
put_calibration (const Output *output, GError **error)
{
  GString *yaml = g_string_new ("cameras:\n");
  for (guint i = 0; i < G_N_ELEMENTS (cameras); i++)
    g_string_append_printf (yaml, "  %s: {azimuth_deg: %u, fx: %d, fy: %d, cx: %.1f, cy: %.1f}\n", cameras[i], 90 * i,
                            CAMERA_FOCAL_PX, CAMERA_FOCAL_PX, CAMERA_WIDTH_PX / 2.0 - 0.5, CAMERA_HORIZON_PX - 0.5);
  g_string_append_printf (yaml, "image: {width: %d, height: %d}\n", CAMERA_WIDTH_PX, CAMERA_HEIGHT_PX);
  g_autoptr (GByteArray) content = g_bytes_unref_to_array (g_string_free_to_bytes (yaml));
  return put (output, "metadata/calibration.yaml", content, error);
}

gboolean
drive_write_frames (const World *world, const Drive *drive, const char *folder, GError **error)
{
  static const char *const endings[] = { [PACKED_NOT] = "", [PACKED_ZIP] = ".zip", [PACKED_TAR] = ".tar" };
  g_autofree char *path = g_strconcat (folder, "/", drive->name, endings[drive->packing], NULL);
  g_autoptr (Archive) archive = drive->packing == PACKED_NOT ? NULL : archive_write_new ();
  if (archive
      && (archive_write_set_format_by_name (archive, drive->packing == PACKED_ZIP ? "zip" : "ustar") != ARCHIVE_OK
          || archive_write_open_filename (archive, path) != ARCHIVE_OK))
    return fail (error, "cannot write %s: %s", path, archive_error_string (archive));

  for (guint i = 0; i < drive->scene_times_ns->len; i++)
    {
      gint64 time_ns = g_array_index (drive->scene_times_ns, gint64, i);
      g_auto (View) view = view_from (world, drive_pose (world, drive, time_ns), drive->season);
      if (!put_scene (&(Output){ path, archive }, &view, time_ns, error))
        return FALSE;
    }
  if (!put_calibration (&(Output){ path, archive }, error))
    return FALSE;
  if (archive && archive_write_close (archive) != ARCHIVE_OK)
    return fail (error, "cannot write %s: %s", path, archive_error_string (archive));
  return TRUE;
}

gboolean
drive_write_log (const World *world, const Drive *drive, const char *folder, GError **error)
{
  g_autoptr (Projection) projection = projection_new (WORLD_CRS, error);
  if (!projection)
    return FALSE;

  g_autoptr (GString) log = g_string_new ("timestamp_ns,lat,lon,heading_deg,accuracy_m,fix_quality\n");
  for (gint64 time_ns = drive->start_ns; time_ns <= drive->end_ns; time_ns += FIX_INTERVAL_NS)
    {
      if (ABS (time_ns - drive->outage_ns) < OUTAGE_REACH_NS)
        continue;
      Pose pose = drive_pose (world, drive, time_ns);
      double lat, lon;
      if (!projection_to_degrees (projection, WORLD_EAST_M + pose.position.x, WORLD_NORTH_M + pose.position.y, &lat,
                                  &lon))
        return fail (error, "%s leaves the map", drive->name);

      /* An INS counts from true north, and loses its RTK fix under trees. */
      double convergence_deg = projection_distortion (projection, lat, lon).convergence_deg;
      gboolean shaded = !road_is_paved (drive->road) && world_place (world, pose.position).land == LAND_FOREST;
      g_string_append_printf (log, "%" G_GINT64_FORMAT ",%.9f,%.9f,%.3f,%s\n", time_ns, lat, lon,
                              wrap_360 (pose.heading_grid_deg + convergence_deg),
                              shaded ? "0.35,rtk_float" : "0.02,rtk_fixed");
    }
  g_autofree char *path = g_strconcat (folder, "/", drive->name, ".csv", NULL);
  return file_replace (path, log->str, log->len, error);
}

void
drive_append_terrain (const Drive *drive, GString *table)
{
  for (guint i = 0; i < drive->scene_times_ns->len; i++)
    g_string_append_printf (table, "%" G_GINT64_FORMAT ",%s\n", g_array_index (drive->scene_times_ns, gint64, i),
                            road_is_paved (drive->road) ? "paved" : "unpaved");
}
