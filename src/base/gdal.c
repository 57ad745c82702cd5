#include "base/gdal.h"

#include "base/error.h"

#include <cpl_conv.h>

static gpointer
set_up (gpointer unused G_GNUC_UNUSED)
{
  CPLSetErrorHandler (CPLQuietErrorHandler);
  CPLSetConfigOption ("CPL_VSIL_GZIP_WRITE_PROPERTIES", "NO");
  GDALAllRegister ();
  return NULL;
}

void
gdal_prepare (void)
{
  static GOnce once = G_ONCE_INIT;
  g_once (&once, set_up, NULL);
}

void
gdal_error_set (GError **error, const char *format, ...)
{
  va_list arguments;
  va_start (arguments, format);
  g_autofree char *what = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  const char *cause = CPLGetLastErrorMsg ();
  error_set (error, "%s%s%s", what, *cause ? ": " : "", cause);
}
