/* The drives: when and where the vehicle goes, and when it records a scene. */
#pragma once

#include "world.h"

typedef enum
{
  PACKED_NOT,
  PACKED_ZIP,
  PACKED_TAR,
} Packing;

typedef struct
{
  Point position;
  double heading_grid_deg;
} Pose;

typedef struct
{
  const char *name;
  Season season;
  Packing packing;
  gboolean further; /* it is left out of the sample, to be added later */
  Road road;
  gint64 start_ns, end_ns;
  double start_m, speed_m_s; /* along the road's axis; the speed is negative on the way back */
  gint64 outage_ns;          /* the time of a scene around which the pose log has a hole, or 0 */
  GArray *scene_times_ns;
} Drive;

/* An array of Drive. */
GArray *plan_drives (gboolean tiny);

Pose drive_pose (const World *world, const Drive *drive, gint64 time_ns);
