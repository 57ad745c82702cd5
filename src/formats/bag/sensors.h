/* A bag's LiDAR and cameras: which topics they are, and what the cameras are called. */
#pragma once

#include "formats/bag/messages.h"
#include "formats/bag/reading.h"

typedef struct
{
  gint64 time_ns;
  guint64 number; /* of the message on its topic, in the order of playing */
} Stamp;

typedef struct
{
  Reading *reading;
  Topic *topic;
  char *name;        /* its role: lidar, or a camera's name */
  char *modality;    /* its folder in the dataset */
  gboolean surround; /* front, right, back or left */
  Topic *info_topic; /* NULL without CameraInfo */

  /* From sensor_survey, once the bag has played. A camera whose pictures are not read has no stamps. */
  GArray *stamps; /* Stamp */
  guint64 seen;
  char *frame;
  guint width, height;
  gboolean has_info;
  CameraInfo info;
} Sensor;

static inline gboolean
topic_has_frames (const Topic *topic)
{
  return topic->type == TYPE_POINT_CLOUD || topic->type == TYPE_IMAGE || topic->type == TYPE_COMPRESSED_IMAGE;
}

/* `*topic` is NULL if there is none. */
gboolean sensors_choose_lidar (const Reading *reading, Topic **topic, GError **error);

/* The LiDAR, then the surround cameras clockwise from the front, then the others by name. */
GPtrArray *sensors_choose (Reading *reading, GError **error);

/* Subscribes to the headers of a sensor's messages, and to its calibration. */
void sensor_survey (Sensor *sensor);

/* Ends the message of an error about one of its frames with the way round it, and returns FALSE. */
gboolean sensor_fail (const Sensor *sensor, GError **error);
