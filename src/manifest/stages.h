/* What is out of date.
 *
 * A stage's fingerprint covers the settings that it depends on and the rows that it reads and makes. It is recorded
 * when the stage has finished, and the stage is stale as soon as the same rows give another. */
#pragma once

#include "manifest/manifest.h"

/* The manifest stores these numbers. */
typedef enum
{
  STAGE_LOCATE,
  STAGE_FETCH,
  STAGE_CROP,
  STAGE_SPLIT,
  STAGE_EXPORT,
} Stage;

enum
{
  STAGE_COUNT = STAGE_EXPORT + 1
};

const char *stage_name (Stage stage);

typedef enum
{
  STAGE_NEVER_RAN,
  STAGE_STALE,
  STAGE_FRESH,
} StageState;

gboolean manifest_stage_state (Manifest *manifest, Stage stage, StageState *state, GError **error);

/* The last change of a stage's last transaction. */
gboolean manifest_finish_stage (Manifest *manifest, Stage stage, GError **error);

#define REASON_NO_POSE "no pose"
#define REASON_NO_IMAGERY "no imagery"
#define REASON_OVERLAP "overlaps another split"
#define REASON_UNFIT_FOR_TEST "pose not good enough for test"
#define REASON_DUPLICATE "duplicate"
#define REASON_FAULTY "faulty frame"

/* `detail` is exported, so it holds no local path. It may be NULL. */
gboolean manifest_withhold (Manifest *manifest, Stage stage, const char *scene_id, const char *reason,
                            const char *detail, GError **error);

/* Takes back a stage's withholding of one scene, or of all if `scene_id` is NULL. */
gboolean manifest_release (Manifest *manifest, Stage stage, const char *scene_id, GError **error);
