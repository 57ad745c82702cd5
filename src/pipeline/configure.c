#include "pipeline/configure.h"

#include "base/error.h"
#include "geo/projection.h"
#include "manifest/settings.h"

#include <string.h>

static gboolean
check_crs (const char *crs, GError **error)
{
  g_autoptr (Projection) projection = projection_new (crs, error);
  if (!projection)
    return fail_in (error, "crs: ");
  return projection_is_metric (projection) || fail (error, "crs: %s does not count in metres; name one that does", crs);
}

gboolean
pipeline_configure (Manifest *manifest, const char *const *assignments, GError **error)
{
  const Settings *settings = manifest_settings (manifest);
  const Settings before = *settings;
  if (!manifest_begin (manifest, error))
    return FALSE;
  for (; *assignments; assignments++)
    {
      const char *equals = strchr (*assignments, '=');
      if (!equals)
        return fail (error, "\"%s\" is not a setting's KEY=VALUE; to name the dataset's folder, use -C", *assignments);
      g_autofree char *key = g_strndup (*assignments, (gsize)(equals - *assignments));
      if (!manifest_set (manifest, key, equals + 1, SETTING_CHOSEN, error))
        return FALSE;
    }
  return settings_check (settings, error)
         && (g_str_equal (before.crs, settings->crs) || check_crs (settings->crs, error))
         && manifest_commit (manifest, error);
}
