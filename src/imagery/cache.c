#include "imagery/cache.h"

#include "base/file.h"

Order
slot_order (const Slot *slot)
{
  return slot->year ? (Order){ slot->archive, slot->archive_square, TRUE }
                    : (Order){ slot->service, slot->square, slot->service->renders };
}

char *
slot_cache_path (const SlotPlan *plan, const Slot *slot)
{
  g_autofree char *name = g_path_get_basename (slot->tile->name);
  g_autofree char *year = slot->year ? g_strdup_printf ("%d", slot->year) : g_strdup ("");
  return g_build_filename (plan->cache, slot_order (slot).service->folder, year, name, NULL);
}

GStrv
slot_urls (const Slot *slot)
{
  Order order = slot_order (slot);
  char *history[] = { order.service->history, NULL };
  g_autoptr (GStrvBuilder) urls = g_strv_builder_new ();
  for (char **each = slot->year ? history : order.service->templates; each && *each; each++)
    {
      g_autofree char *url = service_url (order.service, *each, order.square, slot->year);
      g_strv_builder_add (urls, url);
    }
  return g_strv_builder_end (urls);
}

char *
slot_server_name (const Slot *slot)
{
  return slot->year || !slot->service->templates ? NULL : service_file_name (slot->service, slot->square);
}

const Sha256 *
slot_wanted_content (const Slot *slot)
{
  return slot->version && slot->version->year == slot->year ? &slot->version->content : NULL;
}

GStrv
slot_list_candidates (const SlotPlan *plan, const Slot *slot)
{
  const Sha256 *wanted = slot_wanted_content (slot);
  g_autofree char *own = slot_cache_path (plan, slot), *folder = g_path_get_dirname (own);
  g_autofree char *loose = slot->year ? NULL : g_build_filename (plan->cache, slot->tile->name, NULL);
  g_autofree char *replaced = wanted ? g_build_filename (folder, "replaced", wanted->hex, NULL) : NULL;
  const char *paths[]
      = { own, loose, replaced, wanted && slot->known && slot->known->downloaded ? slot->known->path : NULL };
  g_autoptr (GStrvBuilder) present = g_strv_builder_new ();
  for (gsize i = 0; i < G_N_ELEMENTS (paths); i++)
    if (paths[i] && file_stamp (paths[i], NULL))
      g_strv_builder_add (present, paths[i]);
  return g_strv_builder_end (present);
}

char *
slot_find_zip (const SlotPlan *plan, const Slot *slot)
{
  g_autofree char *name = slot_server_name (slot);
  if (!name || g_str_equal (name, slot->tile->name))
    return NULL;
  const char *folders[] = { slot->service->folder, "" };
  for (gsize i = 0; i < G_N_ELEMENTS (folders); i++)
    {
      g_autofree char *path = g_build_filename (plan->cache, folders[i], name, NULL);
      if (file_stamp (path, NULL))
        return g_steal_pointer (&path);
    }
  return NULL;
}

gboolean
slot_is_known_absent (const Slot *slot, FillFlags flags)
{
  return !slot->year && slot->known && slot->known->state == TILE_ABSENT && !(flags & FILL_RECHECK);
}

gboolean
slot_needs_download (const SlotPlan *plan, const Slot *slot, FillFlags flags)
{
  if ((!slot->service && !slot->year) || slot_is_known_absent (slot, flags))
    return FALSE;
  g_auto (GStrv) candidates = slot_list_candidates (plan, slot);
  g_autofree char *archive = slot_find_zip (plan, slot);
  return !candidates[0] && !archive;
}
