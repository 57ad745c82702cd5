#include "manifest/stages.h"

#include "base/resource.h"
#include "manifest/db.h"

const char *
stage_name (Stage stage)
{
  static const char *const names[STAGE_COUNT] = { "locate", "fetch", "crop", "split", "export" };
  return names[stage];
}

static void
append_value (GByteArray *bytes, sqlite3_stmt *statement, int column)
{
  guint8 type = (guint8)sqlite3_column_type (statement, column);
  g_byte_array_append (bytes, &type, 1);
  if (type == SQLITE_INTEGER || type == SQLITE_FLOAT)
    {
      union
      {
        gint64 integer;
        double real;
      } number;
      if (type == SQLITE_FLOAT)
        number.real = sqlite3_column_double (statement, column);
      else
        number.integer = sqlite3_column_int64 (statement, column);
      g_byte_array_append (bytes, (const guint8 *)&number, sizeof number);
    }
  else if (type != SQLITE_NULL)
    {
      const guint8 *text = sqlite3_column_text (statement, column);
      g_byte_array_append (bytes, text, (guint)sqlite3_column_bytes (statement, column) + 1);
    }
}

/* Hashes the rows of each query in sql/fingerprints/STAGE.sql. */
static gboolean
fingerprint (Manifest *manifest, Stage stage, Sha256 *sha256, GError **error)
{
  g_autoptr (Digest) digest = digest_new ();
  settings_add_to_digest (&manifest->settings, stage, digest);

  g_autofree char *path = g_strdup_printf ("sql/fingerprints/%s.sql", stage_name (stage));
  g_auto (GStrv) queries = g_strsplit (resource_text (path), ";\n", -1);
  g_autoptr (GByteArray) row = g_byte_array_new ();
  for (char **query = queries; *query && **query; query++)
    {
      g_auto (Rows) rows = db_query (manifest, *query, "");
      while (rows_next (&rows))
        {
          g_byte_array_set_size (row, 0);
          for (int column = 0, count = sqlite3_column_count (rows.statement); column < count; column++)
            append_value (row, rows.statement, column);
          digest_add (digest, row->data, row->len);
        }
      if (!rows_check (&rows, error))
        return FALSE;
      digest_addf (digest, "end");
    }
  *sha256 = digest_finish (digest);
  return TRUE;
}

/* What stands before a fingerprint's hash. Where it differs, as after adding a drive, the rows need not be read. */
static gboolean
count_scenes (Manifest *manifest, Numeral *prefix, GError **error)
{
  gint64 count;
  if (!db_integer (manifest, &count, error, "SELECT count(*) FROM located", ""))
    return FALSE;
  g_snprintf (prefix->text, sizeof prefix->text, "%" G_GINT64_FORMAT ":", count);
  return TRUE;
}

gboolean
manifest_stage_state (Manifest *manifest, Stage stage, StageState *state, GError **error)
{
  g_auto (Rows) recorded = db_query (manifest, "SELECT fingerprint FROM stage WHERE name = ?", "t", stage_name (stage));
  *state = STAGE_NEVER_RAN;
  if (!rows_next (&recorded))
    return rows_check (&recorded, error);
  Numeral prefix;
  Sha256 now = { 0 };
  if (!count_scenes (manifest, &prefix, error)
      || (g_str_has_prefix (rows_text (&recorded, 0), prefix.text) && !fingerprint (manifest, stage, &now, error)))
    return FALSE;
  *state = *now.hex && g_str_has_suffix (rows_text (&recorded, 0), now.hex) ? STAGE_FRESH : STAGE_STALE;
  return TRUE;
}

gboolean
manifest_finish_stage (Manifest *manifest, Stage stage, GError **error)
{
  Numeral prefix;
  Sha256 now;
  return count_scenes (manifest, &prefix, error) && fingerprint (manifest, stage, &now, error)
         && db_run (manifest, error, "REPLACE INTO stage VALUES (?, ? || ?, ?)", "ttti", stage_name (stage),
                    prefix.text, now.hex, manifest->run_id);
}

gboolean
manifest_withhold (Manifest *manifest, Stage stage, const char *scene_id, const char *reason, const char *detail,
                   GError **error)
{
  return db_run (manifest, error, "REPLACE INTO withholding VALUES (?, ?, ?, ?)", "tbtt", scene_id, stage, reason,
                 detail);
}

gboolean
manifest_release (Manifest *manifest, Stage stage, const char *scene_id, GError **error)
{
  if (!scene_id)
    return db_run (manifest, error, "DELETE FROM withholding WHERE stage = ?", "b", stage);
  return db_run (manifest, error, "DELETE FROM withholding WHERE scene_id = ? AND stage = ?", "tb", scene_id, stage);
}
