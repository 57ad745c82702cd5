-- What the files of labelled frames hold. `locate` counts each frame once, and again when its files change.

CREATE TABLE census (
  id            INTEGER PRIMARY KEY,
  scene_id      TEXT NOT NULL UNIQUE,
  fingerprint   TEXT NOT NULL, -- of its files' hashes
  nan_points    INTEGER NOT NULL,
  filler_points INTEGER NOT NULL,
  box_fault     TEXT           -- why its boxes cannot be read
) STRICT;

CREATE TABLE census_point (
  census_id INTEGER NOT NULL REFERENCES census ON DELETE CASCADE,
  class     INTEGER NOT NULL,
  points    INTEGER NOT NULL,
  PRIMARY KEY (census_id, class)
) STRICT, WITHOUT ROWID;

CREATE TABLE census_box (
  census_id INTEGER NOT NULL REFERENCES census ON DELETE CASCADE,
  class     TEXT NOT NULL,
  boxes     INTEGER NOT NULL,
  PRIMARY KEY (census_id, class)
) STRICT, WITHOUT ROWID;

-- A scene's points by the number of their class, from its own labels or from GOOSE's.
CREATE VIEW point_counts AS
SELECT scene_id, class, points FROM census CROSS JOIN census_point ON census_id = id
UNION ALL
SELECT scene_id, class, points FROM given_class_count
JOIN (SELECT scene_id, source_id, max(rank) FROM given_ground JOIN source_rank USING (source_id)
      WHERE NOT in_image AND axis_deg = 0 GROUP BY scene_id) USING (source_id, scene_id);

CREATE VIEW box_counts AS
SELECT scene_id, class, boxes FROM census CROSS JOIN census_box ON census_id = id;
