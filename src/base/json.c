#include "base/json.h"

#include "base/text.h"

#include <math.h>

json_object *
json_text (const char *text)
{
  if (!text)
    return NULL;
  g_autofree char *valid = g_utf8_make_valid (text, -1);
  return json_object_new_string (valid);
}

json_object *
json_real (double value, int decimals)
{
  if (!isfinite (value))
    return NULL;
  if (decimals >= 0)
    value = round (value * pow (10, decimals)) / pow (10, decimals);
  return json_object_new_double_s (value, text_decimal (value, 1).text);
}

void
json_set_text (json_object *object, const char *key, const char *text)
{
  json_object_object_add (object, key, json_text (text));
}

void
json_set_integer (json_object *object, const char *key, gint64 value)
{
  json_object_object_add (object, key, json_object_new_int64 (value));
}

void
json_set_real (json_object *object, const char *key, double value, int decimals)
{
  json_object_object_add (object, key, json_real (value, decimals));
}

void
json_set_boolean (json_object *object, const char *key, gboolean value)
{
  json_object_object_add (object, key, json_object_new_boolean (value));
}

json_object *
json_add_object (json_object *object, const char *key)
{
  json_object *member = json_object_new_object ();
  json_object_object_add (object, key, member);
  return member;
}

json_object *
json_add_array (json_object *object, const char *key)
{
  json_object *member = json_object_new_array ();
  json_object_object_add (object, key, member);
  return member;
}

json_object *
json_append_object (json_object *array)
{
  json_object *element = json_object_new_object ();
  json_object_array_add (array, element);
  return element;
}
