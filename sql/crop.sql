-- What `crop` found. The crops themselves are in the ledger of files.

-- A crop that lacks imagery, with the fingerprint that it would have had, so that it is not tried again in vain.
CREATE TABLE crop_gap (
  scene_id    TEXT PRIMARY KEY,
  fingerprint TEXT NOT NULL
) STRICT, WITHOUT ROWID;
