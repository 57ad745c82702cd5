-- What `crop` found. The crops themselves are in the ledger of files.

-- A crop that lacks imagery, with the fingerprint that it would have had, so that it is not tried again in vain.
CREATE TABLE crop_gap (
  scene_id    TEXT PRIMARY KEY,
  fingerprint TEXT NOT NULL
) STRICT, WITHOUT ROWID;

-- The crops that came with a drive. One fits while its scene has the window that the same source gave, and the crops'
-- size and resolution are as they were when it came.
CREATE VIEW given_crop AS
SELECT f.scene_id, f.path,
       EXISTS (SELECT 1 FROM given_scene AS g JOIN located AS l USING (scene_id)
               WHERE g.source_id = f.source_id AND g.scene_id = f.scene_id
                 AND abs(g.tile_utm_e0 - l.tile_utm_e0) < 0.001 AND abs(g.tile_utm_n0 - l.tile_utm_n0) < 0.001)
       AND NOT EXISTS (
         SELECT 1 FROM source, (SELECT 'crop.size' AS key, 1024 AS usual UNION SELECT 'crop.gsd', 0.2) AS s
         WHERE source.id = f.source_id
           AND coalesce((SELECT value + 0 FROM setting_change WHERE key = s.key ORDER BY id DESC), usual)
            <> coalesce((SELECT value + 0 FROM setting_change WHERE key = s.key AND run_id <= source.run_id
                         ORDER BY id DESC), usual)) AS fits
FROM file AS f INDEXED BY given_crop_by_scene WHERE f.modality = 'aerial' AND f.source_id IS NOT NULL;
