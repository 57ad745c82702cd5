#include "base/resource.h"

#include <glib.h>

const char *
resource_text (const char *path)
{
  for (const Resource *resource = resources; resource->path; resource++)
    if (g_str_equal (resource->path, path))
      return resource->text;
  g_error ("%s was not compiled into the program", path);
}
