/* A scene's pose from the logs: interpolated between near fixes, never extrapolated. */
#pragma once

#include "manifest/located.h"

typedef struct
{
  Manifest *manifest;
  const GArray *tracks;
  gint64 max_gap_ns; /* from the scene to either of the two fixes */
} Logs;

/* Fills in what the scene lacks of position, heading and raw GNSS fix, as far as the logs cover its time. */
gboolean pose_from_logs (const Logs *logs, Scene *scene, GError **error);
