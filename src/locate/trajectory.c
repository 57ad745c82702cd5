#include "locate/trajectory.h"

#include "base/utc.h"

#include <math.h>

#define TRAJECTORY_BREAK_NS (60 * NS_PER_S)

static void
number_run (Scene **run, guint count, gint64 *highest)
{
  gint64 id = SCENE_UNKNOWN;
  for (guint i = 0; i < count && id == SCENE_UNKNOWN; i++)
    id = run[i]->trajectory_id;
  if (id == SCENE_UNKNOWN)
    id = ++*highest;
  for (guint i = 0; i < count; i++)
    if (run[i]->trajectory_id == SCENE_UNKNOWN)
      run[i]->trajectory_id = id;
    else
      id = run[i]->trajectory_id;
}

void
trajectories_number (SceneSet *set, gint64 highest)
{
  g_autofree Scene **members = g_new (Scene *, set->count);
  guint count = 0;
  for (Scene *scene = set->scenes; scene < set->scenes + set->count; scene++)
    {
      highest = MAX (highest, scene->trajectory_id);
      if (!isnan (scene->lat) && scene->timestamp_ns != SCENE_UNKNOWN)
        members[count++] = scene;
    }
  for (guint start = 0, end = 1; start < count; end++)
    if (end == count || members[end]->timestamp_ns - members[end - 1]->timestamp_ns >= TRAJECTORY_BREAK_NS)
      {
        number_run (members + start, end - start, &highest);
        start = end;
      }
}
