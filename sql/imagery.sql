-- The imagery that `fetch` took.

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
