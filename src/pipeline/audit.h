/* Audits a dataset or anyone's table, and writes down what was found. Neither is changed. */
#pragma once

#include "analysis/audit.h"
#include "formats/format.h"
#include "manifest/manifest.h"

/* What is 0 or NULL is the dataset's setting, or for a table the default. */
typedef struct
{
  const char *const *groups; /* columns whose values must not be in two splits, or "cell"; ends with NULL */
  const char *balance, *ratios;
  double cell_m;

  /* For a table. */
  double footprint_m;
  gboolean centred;
  ReadOptions read; /* its context serves a dataset too */
} AuditOptions;

Audit *pipeline_audit_dataset (Manifest *manifest, const AuditOptions *options, GError **error);
Audit *pipeline_audit_table (const char *path, const AuditOptions *options, GError **error);

/* A CSV file with a row for each scene that leaks. It replaces no file but an earlier one of its kind. */
gboolean audit_write_leaks (const Audit *audit, const char *path, guint threads, GError **error);

/* For each split, a file in `folder` with the ids of its scenes that do not leak. */
gboolean audit_write_clean_lists (const Audit *audit, const char *folder, GError **error);

/* One page with the map and the figures of leakage. It replaces no file but a page of gooseprep's. */
gboolean audit_write_page (const Audit *audit, const char *title, const char *path, GError **error);
