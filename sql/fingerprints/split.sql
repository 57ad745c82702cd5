SELECT * FROM located ORDER BY scene_id;
SELECT * FROM scene_label ORDER BY scene_id, name;
SELECT scene_id, stage FROM withholding ORDER BY scene_id, stage;
SELECT * FROM scene_split ORDER BY scene_id;
