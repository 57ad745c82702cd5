-- The imagery that `fetch` took.

-- Every version of a tile that the dataset has used. The last one of a name is what a rebuild insists on.
CREATE TABLE tile_version (
  id          INTEGER PRIMARY KEY,
  run_id      INTEGER NOT NULL REFERENCES run,
  name        TEXT NOT NULL,
  content     TEXT NOT NULL, -- the SHA-256 of the file, or of the pixels where gooseprep wrote the file
  size        INTEGER NOT NULL,
  flight_date TEXT,
  source      TEXT NOT NULL, -- imagery.source at the time
  year        INTEGER,       -- the layer of the historical WMS that it came from
  decision    TEXT NOT NULL CHECK (decision IN ('first use', 'accepted', 'historical'))
) STRICT;
CREATE INDEX tile_version_by_name ON tile_version (name);

-- The user took this tile although a scene table gave another flight date.
CREATE TABLE date_waiver (
  content    TEXT NOT NULL,
  given_date TEXT NOT NULL,
  run_id     INTEGER NOT NULL REFERENCES run,
  PRIMARY KEY (content, given_date)
) STRICT, WITHOUT ROWID;

-- What the last `fetch` found: the squares that the crops touch, or all rasters of a folder.
CREATE TABLE tile (
  name        TEXT PRIMARY KEY,
  state       INTEGER NOT NULL, -- 0 not on the server, 1 spare, 2 used
  path        TEXT NOT NULL,    -- relative to the dataset, if it lies in it
  view        TEXT,             -- the VRT through which it is read
  assumed_crs TEXT,
  downloaded  INTEGER NOT NULL CHECK (downloaded IN (0, 1)),
  stamp       TEXT,             -- of sizes and modification times
  west REAL NOT NULL, south REAL NOT NULL, east REAL NOT NULL, north REAL NOT NULL, margin_m REAL NOT NULL,
  placing     TEXT NOT NULL,    -- a fingerprint of its georeference
  flight_date TEXT,
  size        INTEGER NOT NULL,
  sha256      TEXT,             -- NULL until a crop needs it
  content     TEXT
) STRICT, WITHOUT ROWID;

-- The tiles that the crops are cut from. Bounds are in the dataset's coordinate system.
CREATE VIEW tiles AS
SELECT t.name, t.sha256, t.size, t.flight_date, v.year, v.decision, t.west, t.south, t.east, t.north, t.path
FROM tile AS t JOIN tile_version AS v ON v.id = (SELECT max(id) FROM tile_version WHERE name = t.name)
WHERE t.state = 2;

-- The circumstances of the last `fetch`, in one row.
CREATE TABLE tile_survey (
  source TEXT NOT NULL, -- a fingerprint of the settings that the rows of `tile` depend on
  stamp  TEXT NOT NULL  -- and one of the source's local files
) STRICT;

-- A few scenes that between them reach and use all the tiles that all scenes do. They stand in for the others in the
-- next `fetch`, unless one of them or of those tiles has changed.
CREATE TABLE tile_witness (scene_id TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;

-- The flight date of the tile under the vehicle.
CREATE TABLE scene_imagery (
  scene_id    TEXT PRIMARY KEY,
  flight_date TEXT NOT NULL
) STRICT, WITHOUT ROWID;

-- The terms of the imagery in use, for the exported licence file.
CREATE TABLE imagery_terms (
  title       TEXT PRIMARY KEY,
  licence     TEXT,
  licence_url TEXT,
  credit      TEXT
) STRICT, WITHOUT ROWID;
