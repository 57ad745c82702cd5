-- What `split` decides.

-- One assignment of scenes to splits, which grows as drives are added. The last is in force.
CREATE TABLE generation (
  id      INTEGER PRIMARY KEY,
  run_id  INTEGER NOT NULL REFERENCES run,
  origin  TEXT NOT NULL,    -- first, reassigned, as given, or restored from N
  moved   INTEGER NOT NULL, -- scenes that the one before kept in another split
  remarks TEXT NOT NULL     -- the warnings of its last run, one a line
) STRICT;

-- What a generation knows of a scene. A row outlasts its scene, which thus returns to the split that it had.
CREATE TABLE assignment (
  generation_id INTEGER NOT NULL REFERENCES generation,
  scene_id      TEXT NOT NULL,
  split         TEXT CHECK (split IN ('train', 'dev', 'test')),
  standing      INTEGER NOT NULL CHECK (standing IN (1, 2, 3)), -- 1 never kept, 2 kept once, 3 kept now
  given         INTEGER NOT NULL CHECK (given IN (0, 1)),       -- the split is a table's
  overrides     INTEGER NOT NULL CHECK (overrides IN (0, 1)),   -- a table's split was set aside by --reassign
  test_buffered INTEGER NOT NULL CHECK (test_buffered IN (0, 1)),
  -- What a given split leaks already. Each is a sum of 1 for train, 2 for dev and 4 for test.
  overlapped    INTEGER NOT NULL, -- other splits with a crop too near this scene's
  mixed         INTEGER NOT NULL, -- other splits with a scene in its group
  PRIMARY KEY (generation_id, scene_id)
) STRICT, WITHOUT ROWID;

-- The split that new scenes of a cell, drive, day or sequence take.
CREATE TABLE group_split (
  generation_id INTEGER NOT NULL REFERENCES generation,
  grouping      TEXT NOT NULL, -- drive, day, sequence, or cell with its size and CRS
  name          TEXT NOT NULL,
  split         TEXT NOT NULL CHECK (split IN ('train', 'dev', 'test')),
  PRIMARY KEY (generation_id, grouping, name)
) STRICT, WITHOUT ROWID;

-- The outcome of the last run: the kept scenes, and those that `split` withheld.
CREATE TABLE scene_split (
  scene_id      TEXT PRIMARY KEY,
  split         TEXT NOT NULL CHECK (split IN ('train', 'dev', 'test')),
  test_buffered INTEGER NOT NULL CHECK (test_buffered IN (0, 1))
) STRICT, WITHOUT ROWID;
