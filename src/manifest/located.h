/* What `locate` reads of the sources' facts about the due scenes, and what it writes. */
#pragma once

#include "base/fix.h"
#include "base/scene.h"
#include "manifest/manifest.h"

/* A row for each source that names a scene: by scene, and for one scene from the lowest rank to the highest. */
SceneSet *manifest_load_given_scenes (Manifest *manifest, GError **error);

/* Gives each scene the lidar_frame of the sweep that is in the dataset, whatever a table says of it. */
gboolean manifest_recall_sweep_frames (Manifest *manifest, SceneSet *set, GError **error);

typedef struct
{
  const char *scene_id; /* NULL for all scenes from `from_ns` to `to_ns` */
  gint64 from_ns, to_ns;
  const char *name, *value;
} GivenLabel;

typedef gboolean (*GivenLabelFunc) (const GivenLabel *label, gpointer data, GError **error);

/* In rising precedence: scene tables' further columns, then time spans, then label tables, each by rank. */
gboolean manifest_each_given_label (Manifest *manifest, GivenLabelFunc func, gpointer data, GError **error);

typedef struct
{
  gint64 id, first_ns, last_ns;
  TrackKind kind;
  char name[128]; /* its source's file name, for messages */
} Track;

/* The tracks that have a fix, from the highest rank to the lowest. */
GArray *manifest_list_tracks (Manifest *manifest, GError **error);

/* The last fix up to `time_ns` and the first from it on, if both are within `reach_ns`; else `*found` is FALSE.
 * With `need_heading`, fixes that have none are passed over. */
gboolean manifest_fixes_around (Manifest *manifest, const Track *track, gint64 time_ns, gint64 reach_ns,
                                gboolean need_heading, Fix around[2], gboolean *found, GError **error);

/* Gives the scenes that have no trajectory id the one that they had before. `highest` is the highest ever used, or -1.
 */
gboolean manifest_recall_trajectories (Manifest *manifest, SceneSet *set, gint64 *highest, GError **error);

/* The id, time, latitude and trajectory id of the scenes of a time that have a position and are not due. */
SceneSet *manifest_load_bystanders (Manifest *manifest, gint64 from_ns, gint64 to_ns, GError **error);

/* Replaces the due scenes, their labels and their withholdings by `set`, and remembers the trajectory ids. */
gboolean manifest_store_located (Manifest *manifest, SceneSet *set, GError **error);

typedef struct
{
  const char *drive; /* NULL for the scenes that belong to none */
  gint64 first_ns, last_ns;
  guint64 scenes, without_pose;
} DriveSpan;

/* Calls `func` for each drive in which a due scene has no pose, by time. Only scenes with a plausible time count. */
gboolean manifest_each_drive_lacking_poses (Manifest *manifest, void (*func) (const DriveSpan *span, gpointer data),
                                            gpointer data, GError **error);
