#include "base/error.h"

#include <errno.h>

void
error_set (GError **error, const char *format, ...)
{
  va_list arguments;
  va_start (arguments, format);
  g_propagate_error (error, g_error_new_valist (GOOSEPREP_ERROR, 0, format, arguments));
  va_end (arguments);
}

void
error_set_errno (GError **error, const char *format, ...)
{
  const char *cause = g_strerror (errno);
  va_list arguments;
  va_start (arguments, format);
  g_autofree char *what = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  error_set (error, "%s: %s", what, cause);
}
