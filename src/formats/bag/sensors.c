#include "formats/bag/sensors.h"

#include "base/error.h"
#include "base/modality.h"
#include "base/utc.h"
#include "formats/bag/picture.h"

#define GOOSE_CAMERAS "/sensor/camera/"
#define COMPRESSED "/compressed"

enum
{
  SURROUND_CAMERAS = 4,
  MAX_CAMERAS = 64,
};

/* SURROUND_CAMERAS for any other name. */
static guint
surround_rank (const char *name)
{
  static const char *const names[SURROUND_CAMERAS] = { "front", "right", "back", "left" };
  guint rank = 0;
  while (rank < SURROUND_CAMERAS && !g_str_equal (name, names[rank]))
    rank++;
  return rank;
}

/* The topic's name without its ending: /a/b of /a/b/image_raw/compressed. */
static char *
camera_space (const Topic *topic)
{
  char *space = g_strdup (topic->name);
  if (g_str_has_suffix (space, COMPRESSED))
    space[strlen (space) - strlen (COMPRESSED)] = '\0';
  char *last = strrchr (space, '/');
  if (last && g_str_has_prefix (last, "/image"))
    *last = '\0';
  return space;
}

/* Only a camera that the bag itself calls a surround camera gets one of the four names. */
static char *
camera_name (const Topic *topic)
{
  g_autofree char *space = camera_space (topic);
  const char *surround = g_strrstr (space, "/surround/");
  if (surround && surround_rank (surround + strlen ("/surround/")) < SURROUND_CAMERAS)
    return g_strdup (surround + strlen ("/surround/"));

  const char *own = space + (g_str_has_prefix (space, GOOSE_CAMERAS) ? strlen (GOOSE_CAMERAS) : strspn (space, "/"));
  if (g_str_equal (own, "windshield/vis"))
    return g_strdup ("windshield");
  char *name = g_strdup_printf ("%s%.100s",
                                !*own                                                             ? "camera"
                                : surround_rank (own) < SURROUND_CAMERAS || !role_is_camera (own) ? "camera_"
                                                                                                  : "",
                                own);
  for (char *c = name; *c; c++)
    *c = g_ascii_isalnum (*c) ? g_ascii_tolower (*c) : '_';
  return name;
}

static void
sensor_free (gpointer data)
{
  Sensor *sensor = data;
  g_array_unref (sensor->stamps);
  g_free (sensor->name);
  g_free (sensor->modality);
  g_free (sensor->frame);
  g_free (sensor);
}

static Sensor *
sensor_new (Reading *reading, const char *name, Topic *topic)
{
  gboolean is_camera = topic->type != TYPE_POINT_CLOUD;
  g_autofree char *space = camera_space (topic), *info_name = g_strconcat (space, "/camera_info", NULL);
  Topic *info = is_camera ? reading_topic (reading, info_name) : NULL;
  Sensor *sensor = g_new (Sensor, 1);
  *sensor = (Sensor){ .reading = reading,
                      .topic = topic,
                      .name = g_strdup (name),
                      .modality = g_strconcat (is_camera ? MODALITY_CAMERAS : "", name, NULL),
                      .surround = surround_rank (name) < SURROUND_CAMERAS,
                      .info_topic = info && info->type == TYPE_CAMERA_INFO ? info : NULL,
                      .stamps = g_array_new (FALSE, FALSE, sizeof (Stamp)) };
  return sensor;
}

static gboolean
choose_topic (const Reading *reading, const char *role, const GPtrArray *candidates, Topic **topic, GError **error)
{
  guint index;
  if (!role_choose (reading, role, candidates, &index, error))
    return FALSE;
  *topic = index < candidates->len ? candidates->pdata[index] : NULL;
  return TRUE;
}

gboolean
sensors_choose_lidar (const Reading *reading, Topic **topic, GError **error)
{
  g_autoptr (GPtrArray) candidates = g_ptr_array_new ();
  const GPtrArray *topics = bag_topics (reading->bag);
  for (guint i = 0; i < topics->len; i++)
    if (role_admits (reading, ROLE_LIDAR, topics->pdata[i]))
      g_ptr_array_add (candidates, topics->pdata[i]);
  return choose_topic (reading, ROLE_LIDAR, candidates, topic, error);
}

static void
add_candidate (GHashTable *cameras, const char *name, Topic *topic)
{
  if (!g_hash_table_contains (cameras, name))
    g_hash_table_insert (cameras, g_strdup (name), g_ptr_array_new ());
  g_ptr_array_add (g_hash_table_lookup (cameras, name), topic);
}

/* Whether it is the compressed copy of a raw topic. */
static gboolean
is_copy (const Reading *reading, const Topic *topic)
{
  if (!g_str_has_suffix (topic->name, COMPRESSED))
    return FALSE;
  g_autofree char *name = g_strndup (topic->name, strlen (topic->name) - strlen (COMPRESSED));
  const Topic *raw = reading_topic (reading, name);
  return raw && raw->type == TYPE_IMAGE;
}

/* The topics that could be each camera, by its name. One that --topic names does not also come under its own. */
static GHashTable *
camera_candidates (const Reading *reading)
{
  GHashTable *cameras = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
  g_autoptr (GHashTable) renamed = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  GHashTableIter roles;
  g_hash_table_iter_init (&roles, reading->roles);
  for (const char *role; g_hash_table_iter_next (&roles, (gpointer *)&role, NULL);)
    if (role_is_camera (role) && role_topic (reading, role))
      {
        add_candidate (cameras, role, role_topic (reading, role));
        g_hash_table_add (renamed, camera_name (role_topic (reading, role)));
      }

  const GPtrArray *topics = bag_topics (reading->bag);
  for (guint i = 0; i < topics->len && g_hash_table_size (cameras) <= MAX_CAMERAS; i++)
    {
      Topic *topic = topics->pdata[i];
      g_autofree char *name = camera_name (topic);
      if (!role_given (reading, name) && role_is_camera (name) && role_admits (reading, name, topic)
          && !g_hash_table_contains (renamed, name) && !is_copy (reading, topic))
        add_candidate (cameras, name, topic);
    }
  return cameras;
}

static int
compare_names (gconstpointer a, gconstpointer b)
{
  return surround_rank (a) != surround_rank (b) ? (int)surround_rank (a) - (int)surround_rank (b) : strcmp (a, b);
}

static gboolean
add_sensor (Reading *reading, GPtrArray *sensors, const char *name, Topic *topic, GError **error)
{
  for (guint i = 0; i < sensors->len; i++)
    if (topic && ((Sensor *)sensors->pdata[i])->topic == topic)
      return fail (error, "%s: --topic gives %s to two cameras", bag_name (reading->bag), topic->name);
  if (sensors->len > MAX_CAMERAS)
    return fail (error, "%s: it has more than the limit of %d cameras", bag_name (reading->bag), MAX_CAMERAS);
  if (topic)
    g_ptr_array_add (sensors, sensor_new (reading, name, topic));
  return TRUE;
}

GPtrArray *
sensors_choose (Reading *reading, GError **error)
{
  g_autoptr (GPtrArray) sensors = g_ptr_array_new_with_free_func (sensor_free);
  Topic *topic;
  if (!sensors_choose_lidar (reading, &topic, error) || !add_sensor (reading, sensors, ROLE_LIDAR, topic, error))
    return NULL;
  g_autoptr (GHashTable) cameras = camera_candidates (reading);
  g_autoptr (GList) names = g_list_sort (g_hash_table_get_keys (cameras), compare_names);
  for (const GList *name = names; name; name = name->next)
    if (!choose_topic (reading, name->data, g_hash_table_lookup (cameras, name->data), &topic, error)
        || !add_sensor (reading, sensors, name->data, topic, error))
      return NULL;
  return g_steal_pointer (&sensors);
}

gboolean
sensor_fail (const Sensor *sensor, GError **error)
{
  if (!error)
    return FALSE;
  g_autoptr (GError) cause = g_steal_pointer (error);
  return fail (error, "%s; --topic %s=none leaves this sensor out", cause->message, sensor->name);
}

static gboolean
survey_first_picture (Sensor *sensor, const Message *message, GError **error)
{
  ImageMessage image;
  Picture picture;
  if (!decode_image (message, &image, error))
    return FALSE;
  if (!picture_is_readable (&image) && !role_given (sensor->reading, sensor->name))
    {
      g_autofree char *encoding = bag_text (image.encoding);
      reading_say (sensor->reading, SAY_WARNING, "%s is left out: pictures in \"%s\" are not read", sensor->topic->name,
                   encoding);
      topic_subscribe (sensor->topic, NULL, NULL);
      return TRUE;
    }
  if (!picture_check (&image, &picture, error))
    return sensor_fail (sensor, error);
  sensor->width = picture.width;
  sensor->height = picture.height;
  return TRUE;
}

static gboolean
take_header (const Message *message, gpointer data, GError **error)
{
  Sensor *sensor = data;
  Stamp stamp = { .number = sensor->seen++ };
  Header header;
  if ((stamp.number == 0 && sensor->topic->type != TYPE_POINT_CLOUD && !survey_first_picture (sensor, message, error))
      || !decode_header (message, &header, error))
    return FALSE;
  if (!sensor->frame)
    sensor->frame = bag_text (header.frame);
  stamp.time_ns = header.stamp_ns;
  if (sensor->topic->subscriber && utc_is_plausible (stamp.time_ns))
    g_array_append_val (sensor->stamps, stamp);
  return reading_hold (sensor->reading, error);
}

static gboolean
take_info (const Message *message, gpointer data, GError **error)
{
  Sensor *sensor = data;
  if (!decode_camera_info (message, &sensor->info, error))
    return FALSE;
  sensor->has_info = sensor->info.k[0] > 0;
  if (sensor->has_info)
    topic_subscribe (sensor->info_topic, NULL, NULL);
  return TRUE;
}

void
sensor_survey (Sensor *sensor)
{
  topic_subscribe (sensor->topic, take_header, sensor);
  if (sensor->info_topic)
    topic_subscribe (sensor->info_topic, take_info, sensor);
}
