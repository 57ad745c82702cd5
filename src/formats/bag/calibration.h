/* The entries of calibration.yaml, from CameraInfo and the tree of frames. They describe the pictures as they are in
 * the dataset, after any rows were cut. */
#pragma once

#include "formats/bag/sensors.h"
#include "formats/bag/tf.h"

/* `sensors` have been surveyed. `rows` is that of the FrameRequest. */
gboolean calibration_deliver (const GPtrArray *sensors, const TfTree *tree, guint rows, GError **error);
