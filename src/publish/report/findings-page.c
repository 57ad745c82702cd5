#include "publish/report/report.h"

#include "publish/report/map.h"
#include "publish/report/page.h"
#include "publish/report/statistics.h"

GString *
report_findings_page (const Findings *findings, const char *title, const char *const *notices)
{
  g_autoptr (Groups) groups = groups_new (findings->set, FALSE);
  g_autoptr (Map) map = map_new (findings, groups);
  g_autoptr (json_object) page = page_new (title);
  groups_add_to_page (groups, page);
  for (; notices && *notices; notices++)
    page_add_notice (page, *notices);

  gsize leaking = 0;
  for (gsize row = 0; row < findings->set->count; row++)
    leaking += findings->leaks[row] != FALSE;
  page_add_headline (page, "scenes", "%s", text_count (findings->set->count).text);
  page_add_headline (page, "leaking", "%s", text_count (leaking).text);

  page_begin_section (page, "leakage", "Map and leakage");
  if (map)
    map_add_to_page (map, page);
  statistics_add_leakage (page, findings, groups);
  page_add_credit (page, "Audited with " PACKAGE_NAME " " PACKAGE_VERSION ".");
  return page_render (page);
}
