-- A source's facts follow from its bytes, its options and the run that read it.
SELECT id, sha256, options, crs, run_id FROM source ORDER BY id;
SELECT * FROM sweep_frame ORDER BY scene_id;
