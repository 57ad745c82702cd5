-- What `export` decides.

-- The scenes that one export was the first to publish are a cohort. `pack` never puts two cohorts into one shard, so
-- that added drives leave the old shards as they are.
CREATE TABLE cohort_member (
  scene_id TEXT PRIMARY KEY,
  cohort   INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
