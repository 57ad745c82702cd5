SELECT * FROM all_scenes ORDER BY scene_id;
SELECT * FROM scene_label ORDER BY scene_id, name;
SELECT path, sha256, withheld, lost FROM file ORDER BY path;
SELECT key, value FROM calibration JOIN source_rank USING (source_id) ORDER BY key, rank;
SELECT * FROM imagery_terms ORDER BY title;
SELECT text FROM given_calibration;
