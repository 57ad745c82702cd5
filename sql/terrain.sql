-- Facts from which `locate` tells paved ground from unpaved.

-- What a drive's own labels show of the ground under and near the vehicle, in points or pixels. A sweep's mounting may
-- become known only later, so it has a row for each direction in which the vehicle may lie.
CREATE TABLE given_ground (
  source_id INTEGER NOT NULL REFERENCES source ON DELETE CASCADE,
  scene_id  TEXT NOT NULL,
  in_image  INTEGER NOT NULL CHECK (in_image IN (0, 1)),
  axis_deg  INTEGER NOT NULL, -- from the sensor's x axis towards its y axis; 0 in an image
  paved     INTEGER NOT NULL,
  unpaved   INTEGER NOT NULL,
  covered   INTEGER NOT NULL, -- by snow or leaves
  PRIMARY KEY (source_id, scene_id, in_image, axis_deg)
) STRICT, WITHOUT ROWID;
CREATE INDEX given_ground_by_scene ON given_ground (scene_id);

-- The points of each class in a sweep of GOOSE.
CREATE TABLE given_class_count (
  source_id INTEGER NOT NULL REFERENCES source ON DELETE CASCADE,
  scene_id  TEXT NOT NULL,
  class     INTEGER NOT NULL,
  points    INTEGER NOT NULL,
  PRIMARY KEY (source_id, scene_id, class)
) STRICT, WITHOUT ROWID;

-- A road or track of a map, with its OpenStreetMap tags.
CREATE TABLE way (
  source_id INTEGER NOT NULL REFERENCES source ON DELETE CASCADE,
  highway   TEXT,
  surface   TEXT,
  tracktype TEXT,
  nodes     BLOB NOT NULL -- latitude and longitude of each, as little-endian int32 in units of 1e-7 degrees
) STRICT;
CREATE INDEX way_by_source ON way (source_id);
