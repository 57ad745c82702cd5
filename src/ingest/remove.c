#include "ingest/remove.h"

#include "base/error.h"
#include "ingest/supply.h"
#include "ingest/survey.h"

#include <string.h>

enum
{
  MIN_HASH_DIGITS = 8,
  SHOWN_HASH_DIGITS = 12,
  SHOWN_SOURCES = 20,
};

static gboolean
is_at (const Source *source, const char *place)
{
  return place_is_within (source->place, place);
}

static gboolean
is_called (const Source *source, const char *name)
{
  g_autofree char *own = g_path_get_basename (source->place), *with_slash = g_strconcat (own, "/", NULL);
  return g_str_equal (own, name) || g_str_equal (with_slash, name)
         || (strlen (name) >= MIN_HASH_DIGITS && g_str_has_prefix (source->sha256.hex, name));
}

static GPtrArray *
select_sources (const SourceList *list, gboolean (*matches) (const Source *, const char *), const char *text)
{
  GPtrArray *selected = g_ptr_array_new ();
  for (gsize i = 0; i < list->count; i++)
    if (!matches || matches (&list->sources[i], text))
      g_ptr_array_add (selected, &list->sources[i]);
  return selected;
}

static gboolean
fail_with_choices (const char *name, const char *problem, const GPtrArray *choices, GError **error)
{
  g_autoptr (GString) lines = g_string_new (NULL);
  for (guint i = 0; i < MIN (choices->len, SHOWN_SOURCES); i++)
    {
      const Source *source = choices->pdata[i];
      g_string_append_printf (lines, "\n  %.*s  %s", SHOWN_HASH_DIGITS, source->sha256.hex, source->place);
    }
  if (choices->len > SHOWN_SOURCES)
    g_string_append (lines, "\n  ... `gooseprep status` lists them all");
  return fail (error, "%s: %s%s%s", name, problem, choices->len ? "; name one by its place or its hash:" : "",
               lines->str);
}

static gboolean
choose (const SourceList *list, const char *name, gboolean may_be_gone, GPtrArray *chosen, GError **error)
{
  g_autofree char *shown = text_redact_url (name);
  g_autofree char *place = text_is_url (name) ? g_strdup (shown) : *name ? place_of_path (name) : g_strdup ("\n");
  g_autoptr (GPtrArray) there = select_sources (list, is_at, place);
  g_autoptr (GPtrArray) called = select_sources (list, is_called, name);
  g_autoptr (GPtrArray) all = select_sources (list, NULL, NULL);
  if (there->len == 0 && called->len == 0 && !may_be_gone)
    return fail_with_choices (shown, "the dataset has no such source", all, error);
  if (there->len == 0 && called->len > 1)
    return fail_with_choices (shown, "several sources have that name", called, error);

  const GPtrArray *matches = there->len ? there : called;
  for (guint i = 0; i < matches->len; i++)
    if (!g_ptr_array_find (chosen, matches->pdata[i], NULL))
      g_ptr_array_add (chosen, matches->pdata[i]);
  return TRUE;
}

gboolean
ingest_remove (Manifest *manifest, const Context *context, const char *const *names, gboolean force, GError **error)
{
  g_autoptr (SourceList) list = manifest_list_sources (manifest, error);
  if (!list)
    return FALSE;
  g_autoptr (GPtrArray) chosen = g_ptr_array_new ();
  for (; *names; names++)
    if (!choose (list, *names, manifest_resumes (manifest), chosen, error))
      return FALSE;
  if (chosen->len == 0)
    {
      context_note (context, "remove: finished the removal that was stopped");
      return TRUE;
    }

  g_autoptr (Intake) intake = intake_new (manifest, context);
  if (!manifest_begin (manifest, error))
    return FALSE;
  for (guint i = 0; i < chosen->len; i++)
    {
      const Source *source = chosen->pdata[i];
      if (!force && !intake_is_intact (intake, source))
        return fail (error, "%s: %s, so the dataset may hold the only copy; give --force to delete it all the same",
                     source->place,
                     text_is_url (source->place) ? "the server may no longer have it" : "it is gone or has changed");
      if (!manifest_delete_source (manifest, source->id, error))
        return FALSE;
    }
  if (!supply_drop_surplus (intake, force ? NULL : "--force", error)
      || !supply_frames (intake, SUPPLY_AT_HAND, "remove", NULL, error) || !manifest_commit (manifest, error))
    return FALSE;

  for (guint i = 0; i < chosen->len; i++)
    context_note (context, "remove: took out %s", ((const Source *)chosen->pdata[i])->place);
  context_note (context, "remove: `gooseprep build` brings the crops and the metadata up to date");
  return TRUE;
}
