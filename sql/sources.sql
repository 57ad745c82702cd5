-- Facts, by the source that gave them. They last until it is removed.

CREATE TABLE source (
  id      INTEGER PRIMARY KEY AUTOINCREMENT,
  run_id  INTEGER NOT NULL REFERENCES run,
  kind    TEXT NOT NULL CHECK (kind IN ('drive', 'log', 'bag', 'scenes', 'labels')),
  format  TEXT NOT NULL,
  place   TEXT NOT NULL,              -- an absolute path, or a URL without its secrets
  size    INTEGER NOT NULL,
  sha256  TEXT NOT NULL UNIQUE,       -- of a folder: over its files' names and hashes
  options TEXT NOT NULL DEFAULT '{}', -- those of `ingest`, as a JSON object
  stamp   TEXT                        -- changes when the source is touched, which saves reading it again
) STRICT;

-- Of rival values, that of the highest rank counts: a later `ingest` outranks an earlier one, and within one the
-- hashes decide, so that the order of its arguments does not.
CREATE VIEW source_rank AS
SELECT id AS source_id, row_number() OVER (ORDER BY run_id, sha256) AS rank FROM source;

-- The scenes that a source names: a table's rows with the values that they give, or the scenes of its frames.
CREATE TABLE given_scene (
  source_id INTEGER NOT NULL REFERENCES source ON DELETE CASCADE,
  scene_id  TEXT NOT NULL,
  split TEXT, timestamp_ns INTEGER, date TEXT, season TEXT, terrain TEXT, trajectory_id INTEGER,
  lat REAL, lon REAL, utm_e REAL, utm_n REAL, heading_true_deg REAL, heading_grid_deg REAL,
  gnss_lat REAL, gnss_lon REAL, gnss_ins_offset_m REAL,
  gt_px_x INTEGER, gt_px_y INTEGER, tile_utm_e0 REAL, tile_utm_n0 REAL, imu_prior_offset_deg REAL,
  dop20_date TEXT, test_buffered INTEGER,
  lidar_frame TEXT, heading_origin TEXT, terrain_origin TEXT, fix_quality TEXT, accuracy_m REAL, fix_gap_s REAL,
  drive TEXT,
  PRIMARY KEY (source_id, scene_id)
) STRICT, WITHOUT ROWID;

-- A label table's values, and a scene table's further columns.
CREATE TABLE given_label (
  source_id INTEGER NOT NULL REFERENCES source ON DELETE CASCADE,
  scene_id  TEXT NOT NULL,
  name      TEXT NOT NULL,
  value     TEXT NOT NULL,
  PRIMARY KEY (source_id, scene_id, name)
) STRICT, WITHOUT ROWID;

-- Labels for all scenes from one time to another, inclusive.
CREATE TABLE given_span (
  source_id INTEGER NOT NULL REFERENCES source ON DELETE CASCADE,
  from_ns   INTEGER NOT NULL,
  to_ns     INTEGER NOT NULL,
  name      TEXT NOT NULL,
  value     TEXT NOT NULL,
  PRIMARY KEY (source_id, from_ns, to_ns, name)
) STRICT, WITHOUT ROWID;

CREATE TABLE track (
  id        INTEGER PRIMARY KEY,
  source_id INTEGER NOT NULL REFERENCES source ON DELETE CASCADE,
  name      TEXT NOT NULL,
  kind      TEXT NOT NULL CHECK (kind IN ('ins', 'gnss')),
  fixes     INTEGER NOT NULL DEFAULT 0,
  first_ns  INTEGER,
  last_ns   INTEGER
) STRICT;
CREATE INDEX track_by_source ON track (source_id);

CREATE TABLE fix (
  track_id         INTEGER NOT NULL REFERENCES track ON DELETE CASCADE,
  time_ns          INTEGER NOT NULL,
  lat              REAL NOT NULL,
  lon              REAL NOT NULL,
  heading_true_deg REAL,
  accuracy_m       REAL,
  quality          INTEGER NOT NULL, -- 2 RTK fixed, 1 RTK float, 0 other
  PRIMARY KEY (track_id, time_ns)
) STRICT, WITHOUT ROWID;

-- Entries of calibration.yaml.
CREATE TABLE calibration (
  source_id INTEGER NOT NULL REFERENCES source ON DELETE CASCADE,
  key       TEXT NOT NULL, -- a path such as cameras/front/fx
  value     TEXT NOT NULL, -- as JSON, which YAML reads too
  PRIMARY KEY (source_id, key)
) STRICT, WITHOUT ROWID;
