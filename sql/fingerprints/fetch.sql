SELECT scene_id, utm_e, utm_n, tile_utm_e0, tile_utm_n0, dop20_date FROM located ORDER BY scene_id;
SELECT scene_id, stage FROM withholding WHERE stage < 2 ORDER BY scene_id, stage;
SELECT scene_id FROM given_crop WHERE fits ORDER BY path;
SELECT name, stamp FROM tile WHERE state = 2 ORDER BY name;
