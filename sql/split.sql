-- What `split` decides.

CREATE TABLE scene_split (
  scene_id      TEXT PRIMARY KEY,
  split         TEXT NOT NULL CHECK (split IN ('train', 'dev', 'test')),
  test_buffered INTEGER NOT NULL CHECK (test_buffered IN (0, 1))
) STRICT, WITHOUT ROWID;
