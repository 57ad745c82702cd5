SELECT scene_id, tile_utm_e0, tile_utm_n0 FROM located ORDER BY scene_id;
SELECT scene_id, stage FROM withholding WHERE stage <= 2 ORDER BY scene_id, stage;
SELECT scene_id, fits FROM given_crop ORDER BY path;
SELECT name, content, placing FROM tile WHERE state = 2 ORDER BY name;
SELECT path, source_id, fingerprint, lost FROM file WHERE path GLOB 'aerial/*' ORDER BY path;
