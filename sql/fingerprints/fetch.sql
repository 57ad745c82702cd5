SELECT scene_id, utm_e, utm_n, tile_utm_e0, tile_utm_n0, dop20_date FROM located ORDER BY scene_id;
