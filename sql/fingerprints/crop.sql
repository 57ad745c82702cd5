SELECT scene_id, tile_utm_e0, tile_utm_n0 FROM located ORDER BY scene_id;
SELECT path, fingerprint, lost FROM file WHERE path GLOB 'aerial/*' ORDER BY path;
