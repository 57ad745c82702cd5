PRAGMA application_id = 1196379987;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE assignment (
  generation_id INTEGER NOT NULL REFERENCES generation,
  scene_id      TEXT NOT NULL,
  split         TEXT CHECK (split IN ('train', 'dev', 'test')),
  standing      INTEGER NOT NULL CHECK (standing IN (1, 2, 3)), -- 1 never kept, 2 kept once, 3 kept now
  given         INTEGER NOT NULL CHECK (given IN (0, 1)),       -- the split is a table's
  overrides     INTEGER NOT NULL CHECK (overrides IN (0, 1)),   -- a table's split was set aside by --reassign
  test_buffered INTEGER NOT NULL CHECK (test_buffered IN (0, 1)),
  -- What a given split leaks already. Each is a sum of 1 for train, 2 for dev and 4 for test.
  overlapped    INTEGER NOT NULL, -- other splits with a crop too near this scene's
  mixed         INTEGER NOT NULL, -- other splits with a scene in its group
  PRIMARY KEY (generation_id, scene_id)
) STRICT, WITHOUT ROWID;
INSERT INTO "assignment" VALUES(1,'1657197590123456789','train',3,0,0,0,0,0);
INSERT INTO "assignment" VALUES(1,'1657197591123456789','test',3,0,0,1,0,0);
INSERT INTO "assignment" VALUES(1,'1657197592123456789','test',3,0,0,1,0,0);
INSERT INTO "assignment" VALUES(1,'1657197593123456789','dev',3,0,0,0,0,0);
INSERT INTO "assignment" VALUES(1,'1657197594123456789','train',3,0,0,0,0,0);
INSERT INTO "assignment" VALUES(1,'1657197595123456789','train',3,0,0,0,0,0);
INSERT INTO "assignment" VALUES(2,'1657197590123456789','train',3,0,0,0,0,0);
INSERT INTO "assignment" VALUES(2,'1657197591123456789','test',3,0,0,1,0,0);
INSERT INTO "assignment" VALUES(2,'1657197592123456789','test',3,0,0,1,0,0);
INSERT INTO "assignment" VALUES(2,'1657197593123456789','dev',3,0,0,0,0,0);
INSERT INTO "assignment" VALUES(2,'1657197594123456789','train',3,0,0,0,0,0);
INSERT INTO "assignment" VALUES(2,'1657197595123456789','train',3,0,0,0,0,0);
CREATE TABLE backlog (
  stage    TEXT NOT NULL,
  scene_id TEXT NOT NULL, -- '' for a file that is no scene's
  PRIMARY KEY (stage, scene_id)
) STRICT, WITHOUT ROWID;
CREATE TABLE bag (
  id         INTEGER PRIMARY KEY,
  source_id  INTEGER NOT NULL REFERENCES source ON DELETE CASCADE,
  member     TEXT NOT NULL, -- its path in an archive, or '' if it is the source itself
  first_ns   INTEGER NOT NULL,
  last_ns    INTEGER NOT NULL,
  has_frames INTEGER NOT NULL CHECK (has_frames IN (0, 1)),
  mounting   TEXT           -- of its LiDAR: x,y,z in metres and a quaternion's x,y,z,w
) STRICT;
CREATE TABLE bag_visit (
  bag_id   INTEGER NOT NULL REFERENCES bag ON DELETE CASCADE,
  scene_id TEXT NOT NULL,
  PRIMARY KEY (bag_id, scene_id)
) STRICT, WITHOUT ROWID;
CREATE TABLE calibration (
  source_id INTEGER NOT NULL REFERENCES source ON DELETE CASCADE,
  key       TEXT NOT NULL, -- a path such as cameras/front/fx
  value     TEXT NOT NULL, -- as JSON, which YAML reads too
  PRIMARY KEY (source_id, key)
) STRICT, WITHOUT ROWID;
CREATE TABLE calibration_file (
  source_id INTEGER PRIMARY KEY REFERENCES source ON DELETE CASCADE,
  text      TEXT NOT NULL
) STRICT;
CREATE TABLE census (
  id            INTEGER PRIMARY KEY,
  scene_id      TEXT NOT NULL UNIQUE,
  fingerprint   TEXT NOT NULL, -- of its files' hashes
  nan_points    INTEGER NOT NULL,
  filler_points INTEGER NOT NULL,
  box_fault     TEXT           -- why its boxes cannot be read
) STRICT;
CREATE TABLE census_box (
  census_id INTEGER NOT NULL REFERENCES census ON DELETE CASCADE,
  class     TEXT NOT NULL,
  boxes     INTEGER NOT NULL,
  PRIMARY KEY (census_id, class)
) STRICT, WITHOUT ROWID;
CREATE TABLE census_point (
  census_id INTEGER NOT NULL REFERENCES census ON DELETE CASCADE,
  class     INTEGER NOT NULL,
  points    INTEGER NOT NULL,
  PRIMARY KEY (census_id, class)
) STRICT, WITHOUT ROWID;
CREATE TABLE cohort_member (
  scene_id TEXT PRIMARY KEY,
  cohort   INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
INSERT INTO "cohort_member" VALUES('1657197590123456789',1);
INSERT INTO "cohort_member" VALUES('1657197591123456789',1);
INSERT INTO "cohort_member" VALUES('1657197592123456789',1);
INSERT INTO "cohort_member" VALUES('1657197593123456789',1);
INSERT INTO "cohort_member" VALUES('1657197594123456789',1);
INSERT INTO "cohort_member" VALUES('1657197595123456789',1);
CREATE TABLE crop_gap (
  scene_id    TEXT PRIMARY KEY,
  fingerprint TEXT NOT NULL
) STRICT, WITHOUT ROWID;
CREATE TABLE date_waiver (
  content    TEXT NOT NULL,
  given_date TEXT NOT NULL,
  run_id     INTEGER NOT NULL REFERENCES run,
  PRIMARY KEY (content, given_date)
) STRICT, WITHOUT ROWID;
CREATE TABLE file (
  path        TEXT PRIMARY KEY,           -- relative to the dataset, or to withheld/
  modality    TEXT NOT NULL,              -- aerial, lidar, cameras/front ..., or metadata
  scene_id    TEXT,
  source_id   INTEGER REFERENCES source DEFERRABLE INITIALLY DEFERRED, -- NULL if gooseprep made the content
  size        INTEGER NOT NULL,
  sha256      TEXT NOT NULL,
  fingerprint TEXT,                       -- of what the content was made from
  withheld    INTEGER NOT NULL DEFAULT 0 CHECK (withheld IN (0, 1)),
  lost        INTEGER NOT NULL DEFAULT 0 CHECK (lost IN (0, 1)), -- found missing or changed, and to be made again
  mtime_ns    INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
INSERT INTO "file" VALUES('CHECKSUMS.sha256','metadata',NULL,NULL,1954,'d4c185fc81fb3139d444b3efdccb6ce9fa7a9209823f9b91e8ad30abf7c59b78',NULL,0,0,1798778410871874585);
INSERT INTO "file" VALUES('LICENSE.md','metadata',NULL,NULL,405,'d5d70275353e15ddf553e0d91fb0b0c633f5ad06222b9dab1dfbc461d8f2bfa7',NULL,0,0,1798778410871874585);
INSERT INTO "file" VALUES('README.md','metadata',NULL,NULL,1074,'11c7d93712b345f7264bcd19fbfb7a35f7340f09b137da12f6fc40c4ab6f0306',NULL,0,0,1798778410871874585);
INSERT INTO "file" VALUES('aerial/1657197590123456789.png','aerial','1657197590123456789',NULL,211,'ac11d2771c0e29b6621bb8d666e09b6c3fbca15e152e617c40df197fe4183cff','fecd7bf7c7ed3959e445e05267f24b28746a86db57f2477645b196b8b6c73a87',0,0,1798778410864143660);
INSERT INTO "file" VALUES('aerial/1657197591123456789.png','aerial','1657197591123456789',NULL,172,'418a953c1cabaa711b8e9c5678eefb03d6e44291b919b0de201221262f8e06f4','d491cc092aa0ecf2d0b162a282953e3ed34687ddb3945510ff6572b96c8d3e86',0,0,1798778410860143659);
INSERT INTO "file" VALUES('aerial/1657197592123456789.png','aerial','1657197592123456789',NULL,149,'9fa5e1fb13a2531c3b9ceb9e9c7771e82575d83ec13a2e3483ea678fa6d117a2','475949fd2e735b3c010a6ef0cbb6a2892ee45e31b669852a26dbfc958b9bba4c',0,0,1798778410860143659);
INSERT INTO "file" VALUES('aerial/1657197593123456789.png','aerial','1657197593123456789',NULL,191,'6f9edba242ae52c2f56fa56245bce7e7c652395784f47a85bfa1c6c8fcf81d78','0f3f320536385d5328d231f5bc94270a662fbc1fc96adf91673962cef1bb9a10',0,0,1798778410860143659);
INSERT INTO "file" VALUES('aerial/1657197594123456789.png','aerial','1657197594123456789',NULL,211,'e9ef18c20e2975af69230308a093ee5cdd0f7d1a8293f89480628aa12a7d86b1','7ec4f83c35305141f140b8e151d77251aa66eb323c18a08adbac46217e18f7d3',0,0,1798778410860143659);
INSERT INTO "file" VALUES('aerial/1657197595123456789.png','aerial','1657197595123456789',NULL,149,'830e65b0986baa849e806bb385c5d2bfd9e740e60ab3370fce4ef13916ca42a0','5f12b3a6c036d40e50e0c01125268b011cf62a6bbe2088bb6210065a469ba6df',0,0,1798778410864143660);
INSERT INTO "file" VALUES('lidar/1657197590123456789.bin','lidar','1657197590123456789',3,16,'ef842ef1457b1d17914d6510b666308da0ff7b66f90b38e9d4cfc728e08f572b',NULL,0,0,1798778410800143657);
INSERT INTO "file" VALUES('lidar/1657197591123456789.bin','lidar','1657197591123456789',3,16,'ad73b9acd6e4a74b2f5bb5386658ce3bb146cd040a1867646ab3b973fb6632b1',NULL,0,0,1798778410800143657);
INSERT INTO "file" VALUES('lidar/1657197592123456789.bin','lidar','1657197592123456789',3,16,'dc0743b7ae22fa13a2517ce76d3126cb55c8ba4997996a4ce7f39c4ccb5c9e6d',NULL,0,0,1798778410800143657);
INSERT INTO "file" VALUES('lidar/1657197593123456789.bin','lidar','1657197593123456789',3,16,'63ce27cca42f4f49d2dd1620bb2d8dbbb10ff56cde0e1da99ec952454c13aa7f',NULL,0,0,1798778410800143657);
INSERT INTO "file" VALUES('lidar/1657197594123456789.bin','lidar','1657197594123456789',3,16,'367e792528ce58e839a73b4ce5280bdb5ee8cea7e200f88b5a38f89b6b527799',NULL,0,0,1798778410800143657);
INSERT INTO "file" VALUES('lidar/1657197595123456789.bin','lidar','1657197595123456789',3,16,'d380fdedb86cf5a0796e6fba521f2f16a06805248a90d11fdc5ca8f4c97f6072',NULL,0,0,1798778410800143657);
INSERT INTO "file" VALUES('lidar/1657197596123456789.bin','lidar','1657197596123456789',3,16,'a2ff4d48fc1d648883857201dbb11dcadbed4555e50ad566f329ec47ccc52666',NULL,1,0,1798778410800143657);
INSERT INTO "file" VALUES('metadata/scenes.csv','metadata',NULL,NULL,1814,'94ad2cc2409565e8d546a01c26098b11010be057e66c90e13dc7f1892e62325b',NULL,0,0,1798778410871874585);
INSERT INTO "file" VALUES('metadata/splits/dev.txt','metadata',NULL,NULL,20,'ebe4e9e6c776afce72b31f31729cba01503173c1acf02504fb8def2b26f0f700',NULL,0,0,1798778410871874585);
INSERT INTO "file" VALUES('metadata/splits/test.txt','metadata',NULL,NULL,40,'348be0780e2ecb2e59808a3720f90f5745ce995a3f8c38defac9087ba895ff3a',NULL,0,0,1798778410871874585);
INSERT INTO "file" VALUES('metadata/splits/test_buffered.txt','metadata',NULL,NULL,40,'348be0780e2ecb2e59808a3720f90f5745ce995a3f8c38defac9087ba895ff3a',NULL,0,0,1798778410871874585);
INSERT INTO "file" VALUES('metadata/splits/train.txt','metadata',NULL,NULL,60,'88494c695e87411ee5c05e51202a1e920d116dcc9e7e3736f27310647d42fa09',NULL,0,0,1798778410871874585);
INSERT INTO "file" VALUES('metadata/terrain-doubtful.csv','metadata',NULL,NULL,247,'2c18fa456cef748d130247ae9fb3972bb2af0777f466669e1d3199dfe40eb6df',NULL,0,0,1798778410871874585);
INSERT INTO "file" VALUES('metadata/withheld.csv','metadata',NULL,NULL,100,'56202d80dcb03c2a783e94f775a3db5fbb53079a785c8be2dceb4705624e4174',NULL,0,0,1798778410871874585);
CREATE TABLE fix (
  track_id         INTEGER NOT NULL REFERENCES track ON DELETE CASCADE,
  time_ns          INTEGER NOT NULL,
  lat              REAL NOT NULL,
  lon              REAL NOT NULL,
  heading_true_deg REAL,
  accuracy_m       REAL,
  quality          INTEGER NOT NULL, -- 2 RTK fixed, 1 RTK float, 0 other
  PRIMARY KEY (track_id, time_ns)
) STRICT, WITHOUT ROWID;
INSERT INTO "fix" VALUES(1,1657197590123456789,48.07534,11.6316,90.0,NULL,0);
INSERT INTO "fix" VALUES(1,1657197591123456789,48.07534,11.63178,90.0,NULL,0);
INSERT INTO "fix" VALUES(1,1657197592123456789,48.07534,11.63196,90.0,NULL,0);
INSERT INTO "fix" VALUES(1,1657197593123456789,48.07534,11.63214,90.0,NULL,0);
INSERT INTO "fix" VALUES(1,1657197594123456789,48.07534,11.63232,90.0,NULL,0);
INSERT INTO "fix" VALUES(1,1657197595123456789,48.07534,11.6325,90.0,NULL,0);
CREATE TABLE frame (
  source_id   INTEGER NOT NULL REFERENCES source ON DELETE CASCADE,
  scene_id    TEXT NOT NULL,
  modality    TEXT NOT NULL,
  extension   TEXT NOT NULL,
  size        INTEGER NOT NULL,
  sha256      TEXT NOT NULL,
  lidar_frame TEXT CHECK (lidar_frame IN ('vehicle', 'sensor')),
  rig         TEXT,             -- the vehicle and LiDAR of a sweep in the sensor's frame, where its name tells
  member      TEXT,             -- its path in a folder or an archive
  changed_ns  INTEGER,          -- in a folder: when its inode last changed
  bag_id      INTEGER REFERENCES bag ON DELETE CASCADE,
  time_ns     INTEGER,          -- in a bag: the scene's time
  gap_ns      INTEGER,          -- in a bag: its own time less the scene's
  run_id      INTEGER NOT NULL REFERENCES run, -- that first offered it
  PRIMARY KEY (source_id, scene_id, modality)
) STRICT, WITHOUT ROWID;
INSERT INTO "frame" VALUES(3,'1657197590123456789','lidar','bin',16,'ef842ef1457b1d17914d6510b666308da0ff7b66f90b38e9d4cfc728e08f572b','vehicle',NULL,'lidar/1657197590123456789.bin',1798778410705200683,NULL,NULL,NULL,2);
INSERT INTO "frame" VALUES(3,'1657197591123456789','lidar','bin',16,'ad73b9acd6e4a74b2f5bb5386658ce3bb146cd040a1867646ab3b973fb6632b1','vehicle',NULL,'lidar/1657197591123456789.bin',1798778410705249596,NULL,NULL,NULL,2);
INSERT INTO "frame" VALUES(3,'1657197592123456789','lidar','bin',16,'dc0743b7ae22fa13a2517ce76d3126cb55c8ba4997996a4ce7f39c4ccb5c9e6d','vehicle',NULL,'lidar/1657197592123456789.bin',1798778410705280732,NULL,NULL,NULL,2);
INSERT INTO "frame" VALUES(3,'1657197593123456789','lidar','bin',16,'63ce27cca42f4f49d2dd1620bb2d8dbbb10ff56cde0e1da99ec952454c13aa7f','vehicle',NULL,'lidar/1657197593123456789.bin',1798778410705308384,NULL,NULL,NULL,2);
INSERT INTO "frame" VALUES(3,'1657197594123456789','lidar','bin',16,'367e792528ce58e839a73b4ce5280bdb5ee8cea7e200f88b5a38f89b6b527799','vehicle',NULL,'lidar/1657197594123456789.bin',1798778410705338549,NULL,NULL,NULL,2);
INSERT INTO "frame" VALUES(3,'1657197595123456789','lidar','bin',16,'d380fdedb86cf5a0796e6fba521f2f16a06805248a90d11fdc5ca8f4c97f6072','vehicle',NULL,'lidar/1657197595123456789.bin',1798778410705365899,NULL,NULL,NULL,2);
INSERT INTO "frame" VALUES(3,'1657197596123456789','lidar','bin',16,'a2ff4d48fc1d648883857201dbb11dcadbed4555e50ad566f329ec47ccc52666','vehicle',NULL,'lidar/1657197596123456789.bin',1798778410705391788,NULL,NULL,NULL,2);
CREATE TABLE generation (
  id      INTEGER PRIMARY KEY,
  run_id  INTEGER NOT NULL REFERENCES run,
  origin  TEXT NOT NULL,    -- first, reassigned, as given, or restored from N
  moved   INTEGER NOT NULL, -- scenes that the one before kept in another split
  remarks TEXT NOT NULL     -- the warnings of its last run, one a line
) STRICT;
INSERT INTO "generation" VALUES(1,3,'first',0,'the worst imbalance is 33.33 points (unknown is 100.0 % of dev and 66.7 % of all): cell 34801_266401 holds 33 % of the scenes; paved exists in one cell only; unpaved exists in one cell only
the split rests on only 4 cells, and assignments stay; once there are more, run `gooseprep split --reassign` before you train
');
INSERT INTO "generation" VALUES(2,4,'reassigned',0,'the worst imbalance is 33.33 points (unknown is 100.0 % of dev and 66.7 % of all): cell 34801_266401 holds 33 % of the scenes; paved exists in one cell only; unpaved exists in one cell only
the split rests on only 4 cells, and assignments stay; once there are more, run `gooseprep split --reassign` before you train
');
CREATE TABLE given_class_count (
  source_id INTEGER NOT NULL REFERENCES source ON DELETE CASCADE,
  scene_id  TEXT NOT NULL,
  class     INTEGER NOT NULL,
  points    INTEGER NOT NULL,
  PRIMARY KEY (source_id, scene_id, class)
) STRICT, WITHOUT ROWID;
CREATE TABLE given_ground (
  source_id INTEGER NOT NULL REFERENCES source ON DELETE CASCADE,
  scene_id  TEXT NOT NULL,
  in_image  INTEGER NOT NULL CHECK (in_image IN (0, 1)),
  axis_deg  INTEGER NOT NULL, -- from the sensor's x axis towards its y axis; 0 in an image
  paved     INTEGER NOT NULL,
  unpaved   INTEGER NOT NULL,
  covered   INTEGER NOT NULL, -- by snow or leaves
  PRIMARY KEY (source_id, scene_id, in_image, axis_deg)
) STRICT, WITHOUT ROWID;
CREATE TABLE given_label (
  source_id INTEGER NOT NULL REFERENCES source ON DELETE CASCADE,
  scene_id  TEXT NOT NULL,
  name      TEXT NOT NULL,
  value     TEXT NOT NULL,
  PRIMARY KEY (source_id, scene_id, name)
) STRICT, WITHOUT ROWID;
INSERT INTO "given_label" VALUES(2,'1657197590123456789','terrain','paved');
INSERT INTO "given_label" VALUES(2,'1657197590123456789','weather','rain');
INSERT INTO "given_label" VALUES(2,'1657197591123456789','terrain','unpaved');
CREATE TABLE given_scene (
  source_id INTEGER NOT NULL REFERENCES source ON DELETE CASCADE,
  scene_id  TEXT NOT NULL,
  split TEXT, timestamp_ns INTEGER, date TEXT, season TEXT, terrain TEXT, trajectory_id INTEGER,
  lat REAL, lon REAL, utm_e REAL, utm_n REAL, heading_true_deg REAL, heading_grid_deg REAL,
  gnss_lat REAL, gnss_lon REAL, gnss_ins_offset_m REAL,
  gt_px_x INTEGER, gt_px_y INTEGER, tile_utm_e0 REAL, tile_utm_n0 REAL, imu_prior_offset_deg REAL,
  dop20_date TEXT, test_buffered INTEGER,
  lidar_frame TEXT, heading_origin TEXT, terrain_origin TEXT, fix_quality TEXT, accuracy_m REAL, fix_gap_s REAL,
  drive TEXT,
  PRIMARY KEY (source_id, scene_id)
) STRICT, WITHOUT ROWID;
INSERT INTO "given_scene" VALUES(3,'1657197590123456789',NULL,1657197590123456789,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'vehicle',NULL,NULL,NULL,NULL,NULL,'drive');
INSERT INTO "given_scene" VALUES(3,'1657197591123456789',NULL,1657197591123456789,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'vehicle',NULL,NULL,NULL,NULL,NULL,'drive');
INSERT INTO "given_scene" VALUES(3,'1657197592123456789',NULL,1657197592123456789,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'vehicle',NULL,NULL,NULL,NULL,NULL,'drive');
INSERT INTO "given_scene" VALUES(3,'1657197593123456789',NULL,1657197593123456789,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'vehicle',NULL,NULL,NULL,NULL,NULL,'drive');
INSERT INTO "given_scene" VALUES(3,'1657197594123456789',NULL,1657197594123456789,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'vehicle',NULL,NULL,NULL,NULL,NULL,'drive');
INSERT INTO "given_scene" VALUES(3,'1657197595123456789',NULL,1657197595123456789,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'vehicle',NULL,NULL,NULL,NULL,NULL,'drive');
INSERT INTO "given_scene" VALUES(3,'1657197596123456789',NULL,1657197596123456789,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'vehicle',NULL,NULL,NULL,NULL,NULL,'drive');
CREATE TABLE given_span (
  source_id INTEGER NOT NULL REFERENCES source ON DELETE CASCADE,
  from_ns   INTEGER NOT NULL,
  to_ns     INTEGER NOT NULL,
  name      TEXT NOT NULL,
  value     TEXT NOT NULL,
  PRIMARY KEY (source_id, from_ns, to_ns, name)
) STRICT, WITHOUT ROWID;
CREATE TABLE group_split (
  generation_id INTEGER NOT NULL REFERENCES generation,
  grouping      TEXT NOT NULL, -- drive, day, sequence, or cell with its size and CRS
  name          TEXT NOT NULL,
  split         TEXT NOT NULL CHECK (split IN ('train', 'dev', 'test')),
  PRIMARY KEY (generation_id, grouping, name)
) STRICT, WITHOUT ROWID;
INSERT INTO "group_split" VALUES(1,'cell 20 m EPSG:25832','34800_266401','train');
INSERT INTO "group_split" VALUES(1,'cell 20 m EPSG:25832','34801_266401','test');
INSERT INTO "group_split" VALUES(1,'cell 20 m EPSG:25832','34802_266401','dev');
INSERT INTO "group_split" VALUES(1,'cell 20 m EPSG:25832','34803_266401','train');
INSERT INTO "group_split" VALUES(2,'cell 20 m EPSG:25832','34800_266401','train');
INSERT INTO "group_split" VALUES(2,'cell 20 m EPSG:25832','34801_266401','test');
INSERT INTO "group_split" VALUES(2,'cell 20 m EPSG:25832','34802_266401','dev');
INSERT INTO "group_split" VALUES(2,'cell 20 m EPSG:25832','34803_266401','train');
CREATE TABLE imagery_terms (
  title       TEXT PRIMARY KEY,
  licence     TEXT,
  licence_url TEXT,
  credit      TEXT
) STRICT, WITHOUT ROWID;
CREATE TABLE located (
  scene_id TEXT PRIMARY KEY,
  split TEXT, timestamp_ns INTEGER, date TEXT, season TEXT, terrain TEXT, trajectory_id INTEGER,
  lat REAL, lon REAL, utm_e REAL, utm_n REAL, heading_deg REAL,
  gnss_lat REAL, gnss_lon REAL, gnss_ins_offset_m REAL,
  gt_px_x INTEGER, gt_px_y INTEGER, tile_utm_e0 REAL, tile_utm_n0 REAL, imu_prior_offset_deg REAL,
  dop20_date TEXT, test_buffered INTEGER,
  heading_true_deg REAL, heading_grid_deg REAL, lidar_frame TEXT, cell TEXT,
  heading_origin TEXT, terrain_origin TEXT, fix_quality TEXT, accuracy_m REAL, fix_gap_s REAL,
  drive TEXT, terrain_doubt TEXT
) STRICT, WITHOUT ROWID;
INSERT INTO "located" VALUES('1657197590123456789',NULL,1657197590123456789,'2022-07-07','summer','paved',0,48.07534,11.6316,696012.223,5328024.299,88.041406,NULL,NULL,NULL,8,21,696010.6,5328028.4,-2.33233317488521052496e-01,NULL,NULL,90.0,88.041406,'vehicle','34800_266401','log','label table','other',NULL,0.0,'drive',NULL);
INSERT INTO "located" VALUES('1657197591123456789',NULL,1657197591123456789,'2022-07-07','summer','unpaved',0,48.07534,11.63178,696025.629,5328024.758,88.041272,NULL,NULL,NULL,15,16,696022.6,5328028.0,-1.68117027803090834936e+00,NULL,NULL,90.0,88.041272,'vehicle','34801_266401','log','label table','other',NULL,0.0,'drive',NULL);
INSERT INTO "located" VALUES('1657197592123456789',NULL,1657197592123456789,'2022-07-07','summer','unknown',0,48.07534,11.63196,696039.035,5328025.216,88.041138,NULL,NULL,NULL,23,12,696034.4,5328027.6,-2.1394371860527350293e-01,NULL,NULL,90.0,88.041138,'vehicle','34801_266401','log',NULL,'other',NULL,0.0,'drive','nothing tells its terrain');
INSERT INTO "located" VALUES('1657197593123456789',NULL,1657197593123456789,'2022-07-07','summer','unknown',0,48.07534,11.63214,696052.441,5328025.675,88.041004,NULL,NULL,NULL,19,21,696048.6,5328029.8,-2.89174110328810574088e+00,NULL,NULL,90.0,88.041004,'vehicle','34802_266401','log',NULL,'other',NULL,0.0,'drive','nothing tells its terrain');
INSERT INTO "located" VALUES('1657197594123456789',NULL,1657197594123456789,'2022-07-07','summer','unknown',0,48.07534,11.63232,696065.847,5328026.133,88.04087,NULL,NULL,NULL,22,17,696061.4,5328029.6,-7.92630777782628914707e+00,NULL,NULL,90.0,88.04087,'vehicle','34803_266401','log',NULL,'other',NULL,0.0,'drive','nothing tells its terrain');
INSERT INTO "located" VALUES('1657197595123456789',NULL,1657197595123456789,'2022-07-07','summer','unknown',0,48.07534,11.6325,696079.254,5328026.592,88.040736,NULL,NULL,NULL,23,9,696074.6,5328028.4,6.65799289402180605179e+00,NULL,NULL,90.0,88.040736,'vehicle','34803_266401','log',NULL,'other',NULL,0.0,'drive','nothing tells its terrain');
INSERT INTO "located" VALUES('1657197596123456789',NULL,1657197596123456789,'2022-07-07',NULL,'unknown',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'vehicle',NULL,NULL,NULL,NULL,NULL,NULL,'drive','nothing tells its terrain');
CREATE TABLE pending (
  id     INTEGER PRIMARY KEY,
  action TEXT NOT NULL CHECK (action IN ('install', 'move', 'remove')),
  origin TEXT,
  path   TEXT NOT NULL
) STRICT;
CREATE TABLE run (
  id        INTEGER PRIMARY KEY,
  command   TEXT NOT NULL,
  started   TEXT NOT NULL,
  libraries TEXT NOT NULL
) STRICT;
INSERT INTO "run" VALUES(1,'init','2027-01-01T04:40:10Z','gooseprep 0.1.0, GDAL 3.6.2, PROJ 9.1.1, libjpeg-turbo 2.1.5, libpng 1.6.39, SQLite 3.40.1, libarchive 3.6.2, libcurl 7.88.1, OpenSSL 3.0.19, json-c 0.16, GLib 2.74.6');
INSERT INTO "run" VALUES(2,'ingest','2027-01-01T04:40:10Z','gooseprep 0.1.0, GDAL 3.6.2, PROJ 9.1.1, libjpeg-turbo 2.1.5, libpng 1.6.39, SQLite 3.40.1, libarchive 3.6.2, libcurl 7.88.1, OpenSSL 3.0.19, json-c 0.16, GLib 2.74.6');
INSERT INTO "run" VALUES(3,'build','2027-01-01T04:40:10Z','gooseprep 0.1.0, GDAL 3.6.2, PROJ 9.1.1, libjpeg-turbo 2.1.5, libpng 1.6.39, SQLite 3.40.1, libarchive 3.6.2, libcurl 7.88.1, OpenSSL 3.0.19, json-c 0.16, GLib 2.74.6');
INSERT INTO "run" VALUES(4,'split','2027-01-01T04:40:10Z','gooseprep 0.1.0, GDAL 3.6.2, PROJ 9.1.1, libjpeg-turbo 2.1.5, libpng 1.6.39, SQLite 3.40.1, libarchive 3.6.2, libcurl 7.88.1, OpenSSL 3.0.19, json-c 0.16, GLib 2.74.6');
CREATE TABLE scene_imagery (
  scene_id    TEXT PRIMARY KEY,
  flight_date TEXT NOT NULL
) STRICT, WITHOUT ROWID;
CREATE TABLE scene_label (
  scene_id TEXT NOT NULL REFERENCES located ON DELETE CASCADE,
  name     TEXT NOT NULL,
  value    TEXT NOT NULL,
  PRIMARY KEY (scene_id, name)
) STRICT, WITHOUT ROWID;
INSERT INTO "scene_label" VALUES('1657197590123456789','weather','rain');
CREATE TABLE scene_split (
  scene_id      TEXT PRIMARY KEY,
  split         TEXT NOT NULL CHECK (split IN ('train', 'dev', 'test')),
  test_buffered INTEGER NOT NULL CHECK (test_buffered IN (0, 1))
) STRICT, WITHOUT ROWID;
INSERT INTO "scene_split" VALUES('1657197590123456789','train',0);
INSERT INTO "scene_split" VALUES('1657197591123456789','test',1);
INSERT INTO "scene_split" VALUES('1657197592123456789','test',1);
INSERT INTO "scene_split" VALUES('1657197593123456789','dev',0);
INSERT INTO "scene_split" VALUES('1657197594123456789','train',0);
INSERT INTO "scene_split" VALUES('1657197595123456789','train',0);
CREATE TABLE setting_change (
  id     INTEGER PRIMARY KEY,
  run_id INTEGER NOT NULL REFERENCES run,
  key    TEXT NOT NULL,
  value  TEXT,
  chosen INTEGER NOT NULL CHECK (chosen IN (0, 1)) -- by the user, rather than derived from an input
) STRICT;
INSERT INTO "setting_change" VALUES(1,1,'imagery.source','@INPUTS@/tiles',1);
INSERT INTO "setting_change" VALUES(2,1,'crop.size','32',1);
INSERT INTO "setting_change" VALUES(3,1,'crop.format','png',1);
INSERT INTO "setting_change" VALUES(4,1,'split.cell','20',1);
INSERT INTO "setting_change" VALUES(5,1,'crop.jitter','16',0);
CREATE TABLE source (
  id      INTEGER PRIMARY KEY AUTOINCREMENT,
  run_id  INTEGER NOT NULL REFERENCES run,
  kind    TEXT NOT NULL CHECK (kind IN ('drive', 'log', 'bag', 'scenes', 'labels', 'ways')),
  format  TEXT NOT NULL,
  place   TEXT NOT NULL,              -- an absolute path, or a URL without its secrets
  size    INTEGER NOT NULL,
  sha256  TEXT NOT NULL UNIQUE,       -- of a folder: over its files' names and hashes
  options TEXT NOT NULL DEFAULT '{}', -- those of `ingest`, as a JSON object
  crs     TEXT,                       -- with --crs: the dataset's, into whose datum its positions were brought
  stamp   TEXT                        -- changes when the source is touched, which saves reading it again
) STRICT;
INSERT INTO "source" VALUES(1,2,'log','pose table','@INPUTS@/ins.csv',279,'e1607bcc4b22fffeef536fe7441baa692842d497acdc7115fbea90b8c0375574','{}',NULL,'48104dd0b124cf4c584f27fbf5e7c7141411a09631c3004f8006c8ee1d972ad4');
INSERT INTO "source" VALUES(2,2,'labels','label table','@INPUTS@/labels.csv',85,'4eb42a51bb739300961a878df72d7ff365bf81253010cf526a009b9638809b94','{}',NULL,'dedac06357faa2ca9cc88a39f3599285163cb7586424e2a8c76efa657b53900d');
INSERT INTO "source" VALUES(3,2,'drive','plain','@INPUTS@/drive',112,'be642db8fd8e9bd065eddb7163ed5e38f3d669e995435424492a6c688b9cbca4','{}',NULL,'0fdcbffbdbc42faf5590c922878c0c301416620f9e728c4a893c46ee42192d7b');
CREATE TABLE stage (
  name        TEXT PRIMARY KEY,
  fingerprint TEXT NOT NULL,
  run_id      INTEGER NOT NULL REFERENCES run
) STRICT, WITHOUT ROWID;
INSERT INTO "stage" VALUES('crop','157be8754b7b5c5a6a86c1bb7ee32388ab443aed13f784c1f6d5c42d246f249f',3);
INSERT INTO "stage" VALUES('export','75804102544ccdf89331d684dc68f5a8f0679a5bd68d7755eaf75814a638d58e',3);
INSERT INTO "stage" VALUES('fetch','258cc343a0af034f4d94d0a84ad65d451c452fe41299bb8d44851e8a931abf29',3);
INSERT INTO "stage" VALUES('locate','2a72a9f7a9fd7dd59bf667e426b53d28681524e39f2478b00b42302b107d8018',3);
INSERT INTO "stage" VALUES('split','bd75223995cf07afba248d54cc16a61247bf591b0ba932312f7264895c5cbc65',4);
CREATE TABLE tile (
  name        TEXT PRIMARY KEY,
  state       INTEGER NOT NULL, -- 0 not on the server, 1 spare, 2 used
  path        TEXT NOT NULL,    -- relative to the dataset, if it lies in it
  view        TEXT,             -- the VRT through which it is read
  assumed_crs TEXT,
  downloaded  INTEGER NOT NULL CHECK (downloaded IN (0, 1)),
  stamp       TEXT,             -- of sizes and modification times
  west REAL NOT NULL, south REAL NOT NULL, east REAL NOT NULL, north REAL NOT NULL, margin_m REAL NOT NULL,
  placing     TEXT NOT NULL,    -- a fingerprint of its georeference
  flight_date TEXT,
  size        INTEGER NOT NULL,
  sha256      TEXT,             -- NULL until a crop needs it
  content     TEXT
) STRICT, WITHOUT ROWID;
INSERT INTO "tile" VALUES('field.tif',2,'@INPUTS@/tiles/field.tif',NULL,NULL,0,'250218@1798778410705515362;',696000.0,5328000.0,696100.0,5328100.0,0.0,'06353d813bde96a6c7dddfbf6da18ba0fcbae1b9a7ad60e4f9182f681b7bbf79',NULL,250218,'1ba4e230d46c18937f84c9d346cb6c91f848562e27593aecbebe1d6bbfb55ce3','1ba4e230d46c18937f84c9d346cb6c91f848562e27593aecbebe1d6bbfb55ce3');
CREATE TABLE tile_survey (
  source TEXT NOT NULL, -- a fingerprint of the settings that the rows of `tile` depend on
  stamp  TEXT NOT NULL  -- and one of the source's local files
) STRICT;
INSERT INTO "tile_survey" VALUES('0d36d4f8fcf972f628c13ddf272ed9bec40db0d3e0a6e532256290134ee01fcc','80fd7c8ff22557f808926b4764ecce1228a4f1dd83ebb794cdf54d15b91ff5e0');
CREATE TABLE tile_version (
  id          INTEGER PRIMARY KEY,
  run_id      INTEGER NOT NULL REFERENCES run,
  name        TEXT NOT NULL,
  content     TEXT NOT NULL, -- the SHA-256 of the file, or of the pixels where gooseprep wrote the file
  size        INTEGER NOT NULL,
  flight_date TEXT,
  source      TEXT NOT NULL, -- imagery.source at the time
  year        INTEGER,       -- the layer of the historical WMS that it came from
  decision    TEXT NOT NULL CHECK (decision IN ('first use', 'accepted', 'historical'))
) STRICT;
INSERT INTO "tile_version" VALUES(1,3,'field.tif','1ba4e230d46c18937f84c9d346cb6c91f848562e27593aecbebe1d6bbfb55ce3',250218,NULL,'@INPUTS@/tiles',NULL,'first use');
CREATE TABLE tile_witness (scene_id TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;
INSERT INTO "tile_witness" VALUES('1657197590123456789');
CREATE TABLE track (
  id        INTEGER PRIMARY KEY,
  source_id INTEGER NOT NULL REFERENCES source ON DELETE CASCADE,
  name      TEXT NOT NULL,
  kind      TEXT NOT NULL CHECK (kind IN ('ins', 'gnss')),
  fixes     INTEGER NOT NULL DEFAULT 0,
  first_ns  INTEGER,
  last_ns   INTEGER
) STRICT;
INSERT INTO "track" VALUES(1,1,'','ins',6,1657197590123456789,1657197595123456789);
CREATE TABLE trajectory_member (
  scene_id      TEXT PRIMARY KEY,
  trajectory_id INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
INSERT INTO "trajectory_member" VALUES('1657197590123456789',0);
INSERT INTO "trajectory_member" VALUES('1657197591123456789',0);
INSERT INTO "trajectory_member" VALUES('1657197592123456789',0);
INSERT INTO "trajectory_member" VALUES('1657197593123456789',0);
INSERT INTO "trajectory_member" VALUES('1657197594123456789',0);
INSERT INTO "trajectory_member" VALUES('1657197595123456789',0);
CREATE TABLE unsettled (scene_id TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;
CREATE TABLE way (
  source_id INTEGER NOT NULL REFERENCES source ON DELETE CASCADE,
  highway   TEXT,
  surface   TEXT,
  tracktype TEXT,
  nodes     BLOB NOT NULL -- latitude and longitude of each, as little-endian int32 in units of 1e-7 degrees
) STRICT;
CREATE TABLE withholding (
  scene_id TEXT NOT NULL,
  stage    INTEGER NOT NULL, -- 0 locate, 1 fetch, 2 crop, 3 split
  reason   TEXT NOT NULL,
  detail   TEXT,
  PRIMARY KEY (scene_id, stage)
) STRICT, WITHOUT ROWID;
INSERT INTO "withholding" VALUES('1657197596123456789',0,'no pose','no log has fixes near enough before and after it');
CREATE VIEW settings AS
SELECT key, value, chosen FROM setting_change
WHERE id IN (SELECT max(id) FROM setting_change GROUP BY key) AND value IS NOT NULL;
CREATE INDEX file_by_scene ON file (scene_id, modality);
CREATE INDEX file_by_source ON file (source_id) WHERE source_id IS NOT NULL;
CREATE INDEX given_crop_by_scene ON file (scene_id) WHERE modality = 'aerial' AND source_id IS NOT NULL;
CREATE VIEW files AS
SELECT iif(withheld, 'withheld/' || path, path) AS path, modality, scene_id, size, sha256 FROM file;
CREATE INDEX pending_by_path ON pending (path);
CREATE INDEX pending_by_origin ON pending (origin);
CREATE VIEW source_rank AS
SELECT id AS source_id, row_number() OVER (ORDER BY run_id, sha256) AS rank FROM source;
CREATE INDEX given_scene_by_id ON given_scene (scene_id);
CREATE VIEW given_time AS
SELECT source_id, scene_id,
       coalesce(timestamp_ns, iif(scene_id GLOB '*[^0-9]*', NULL, CAST(scene_id AS INTEGER))) AS time_ns
FROM given_scene;
CREATE INDEX given_scene_by_time
ON given_scene (coalesce(timestamp_ns, iif(scene_id GLOB '*[^0-9]*', NULL, CAST(scene_id AS INTEGER))));
CREATE INDEX given_label_by_scene ON given_label (scene_id);
CREATE INDEX track_by_source ON track (source_id);
CREATE VIEW given_calibration AS
SELECT text FROM calibration_file JOIN source_rank USING (source_id) ORDER BY rank LIMIT 1;
CREATE INDEX bag_visit_by_scene ON bag_visit (scene_id);
CREATE INDEX frame_by_scene ON frame (scene_id, modality);
CREATE INDEX frame_by_bag ON frame (bag_id) WHERE bag_id IS NOT NULL;
CREATE INDEX frame_in_sensor_frame ON frame (scene_id, modality, rig) WHERE lidar_frame = 'sensor';
CREATE VIEW chosen_frame AS
SELECT f.* FROM frame AS f
WHERE EXISTS (SELECT 1 FROM given_scene WHERE scene_id = f.scene_id)
  AND f.source_id = (SELECT source_id FROM frame AS rival JOIN source ON source.id = source_id
                     WHERE scene_id = f.scene_id AND modality = f.modality
                     ORDER BY rival.run_id, abs(gap_ns) NULLS FIRST, source.sha256);
CREATE VIEW sweep_frame AS
SELECT scene_id, iif(fingerprint IS NULL, lidar_frame, 'vehicle') AS lidar_frame, substr(fingerprint, 66) AS mounting
FROM file JOIN frame USING (source_id, scene_id, modality) WHERE modality = 'lidar';
CREATE TRIGGER frame_added AFTER INSERT ON frame
BEGIN INSERT INTO unsettled VALUES (new.scene_id) ON CONFLICT DO NOTHING; END;
CREATE TRIGGER frame_removed AFTER DELETE ON frame
BEGIN INSERT INTO unsettled VALUES (old.scene_id) ON CONFLICT DO NOTHING; END;
CREATE TRIGGER scene_added AFTER INSERT ON given_scene WHEN new.scene_id IN (SELECT scene_id FROM bag_visit)
BEGIN INSERT INTO unsettled VALUES (new.scene_id) ON CONFLICT DO NOTHING; END;
CREATE TRIGGER scene_removed AFTER DELETE ON given_scene WHEN old.scene_id IN (SELECT scene_id FROM bag_visit)
BEGIN INSERT INTO unsettled VALUES (old.scene_id) ON CONFLICT DO NOTHING; END;
CREATE INDEX lost_frame ON file (scene_id, modality) WHERE lost AND source_id IS NOT NULL;
CREATE INDEX given_ground_by_scene ON given_ground (scene_id);
CREATE INDEX way_by_source ON way (source_id);
CREATE INDEX located_by_time ON located (timestamp_ns);
CREATE INDEX located_by_drive ON located (drive);
CREATE INDEX located_by_window ON located (tile_utm_e0, tile_utm_n0);
CREATE VIEW point_counts AS
SELECT scene_id, class, points FROM census CROSS JOIN census_point ON census_id = id
UNION ALL
SELECT scene_id, class, points FROM given_class_count
JOIN (SELECT scene_id, source_id, max(rank) FROM given_ground JOIN source_rank USING (source_id)
      WHERE NOT in_image AND axis_deg = 0 GROUP BY scene_id) USING (source_id, scene_id);
CREATE VIEW box_counts AS
SELECT scene_id, class, boxes FROM census CROSS JOIN census_box ON census_id = id;
CREATE INDEX tile_version_by_name ON tile_version (name);
CREATE VIEW tiles AS
SELECT t.name, t.sha256, t.size, t.flight_date, v.year, v.decision, t.west, t.south, t.east, t.north, t.path
FROM tile AS t JOIN tile_version AS v ON v.id = (SELECT max(id) FROM tile_version WHERE name = t.name)
WHERE t.state = 2;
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
CREATE VIEW notice (stages, scene_id) AS SELECT NULL, NULL WHERE 0;
CREATE TRIGGER noticed INSTEAD OF INSERT ON notice
BEGIN
  INSERT INTO backlog SELECT name, new.scene_id FROM stage WHERE instr(new.stages, name) ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER given_scene_added AFTER INSERT ON given_scene
BEGIN INSERT INTO notice VALUES (iif(new.tile_utm_e0 IS NULL, 'locate', 'locate fetch crop'), new.scene_id); END;
CREATE TRIGGER given_scene_removed AFTER DELETE ON given_scene
BEGIN INSERT INTO notice VALUES (iif(old.tile_utm_e0 IS NULL, 'locate', 'locate fetch crop'), old.scene_id); END;
CREATE TRIGGER given_label_added AFTER INSERT ON given_label
BEGIN INSERT INTO notice VALUES ('locate', new.scene_id); END;
CREATE TRIGGER given_label_removed AFTER DELETE ON given_label
BEGIN INSERT INTO notice VALUES ('locate', old.scene_id); END;
CREATE TRIGGER given_ground_added AFTER INSERT ON given_ground
BEGIN INSERT INTO notice VALUES ('locate', new.scene_id); END;
CREATE TRIGGER given_ground_removed AFTER DELETE ON given_ground
BEGIN INSERT INTO notice VALUES ('locate', old.scene_id); END;
CREATE TRIGGER given_span_added AFTER INSERT ON given_span
BEGIN
  INSERT INTO notice SELECT 'locate', scene_id FROM located WHERE timestamp_ns BETWEEN new.from_ns AND new.to_ns;
END;
CREATE TRIGGER given_span_removed AFTER DELETE ON given_span
BEGIN
  INSERT INTO notice SELECT 'locate', scene_id FROM located WHERE timestamp_ns BETWEEN old.from_ns AND old.to_ns;
END;
CREATE TRIGGER track_added AFTER INSERT ON track
BEGIN
  INSERT INTO notice SELECT 'locate', scene_id FROM located WHERE timestamp_ns BETWEEN new.first_ns AND new.last_ns;
  INSERT INTO notice SELECT 'locate', scene_id FROM withholding WHERE stage = 0;
END;
CREATE TRIGGER track_removed AFTER DELETE ON track
BEGIN
  INSERT INTO notice SELECT 'locate', scene_id FROM located WHERE timestamp_ns BETWEEN old.first_ns AND old.last_ns;
END;
CREATE TRIGGER sweep_added AFTER INSERT ON frame WHEN new.modality = 'lidar'
BEGIN INSERT INTO notice VALUES ('locate', new.scene_id); END;
CREATE TRIGGER sweep_removed AFTER DELETE ON frame WHEN old.modality = 'lidar'
BEGIN INSERT INTO notice VALUES ('locate', old.scene_id); END;
CREATE VIEW file_notice (modality, source_id, scene_id) AS SELECT NULL, NULL, NULL WHERE 0;
CREATE TRIGGER file_noticed INSTEAD OF INSERT ON file_notice
BEGIN
  INSERT INTO notice VALUES (CASE WHEN new.modality IN ('lidar', 'labels', 'boxes') THEN 'locate export'
                                  WHEN new.modality <> 'aerial' THEN 'export'
                                  WHEN new.source_id IS NULL THEN 'crop export'
                                  ELSE 'fetch crop export' END,
                             coalesce(new.scene_id, ''));
END;
CREATE TRIGGER file_added AFTER INSERT ON file
BEGIN INSERT INTO file_notice VALUES (new.modality, new.source_id, new.scene_id); END;
CREATE TRIGGER file_removed AFTER DELETE ON file
BEGIN INSERT INTO file_notice VALUES (old.modality, old.source_id, old.scene_id); END;
CREATE TRIGGER file_changed AFTER UPDATE ON file
WHEN (new.source_id, new.sha256, new.fingerprint) IS NOT (old.source_id, old.sha256, old.fingerprint)
BEGIN INSERT INTO file_notice VALUES (new.modality, coalesce(new.source_id, old.source_id), new.scene_id); END;
CREATE TRIGGER file_lost AFTER UPDATE ON file WHEN new.lost AND NOT old.lost
BEGIN
  INSERT INTO notice VALUES (iif(new.modality = 'aerial', 'crop export', 'export'), coalesce(new.scene_id, ''));
END;
CREATE TRIGGER located_added AFTER INSERT ON located
BEGIN INSERT INTO notice VALUES ('fetch crop split export', new.scene_id); END;
CREATE TRIGGER located_removed AFTER DELETE ON located
BEGIN INSERT INTO notice VALUES ('fetch crop split export', old.scene_id); END;
CREATE TRIGGER located_changed AFTER UPDATE ON located
BEGIN
  INSERT INTO notice VALUES (
    CASE WHEN (new.tile_utm_e0, new.tile_utm_n0) IS NOT (old.tile_utm_e0, old.tile_utm_n0)
           THEN 'fetch crop split export'
         WHEN (new.utm_e, new.utm_n, new.dop20_date) IS NOT (old.utm_e, old.utm_n, old.dop20_date)
           THEN 'fetch split export'
         ELSE 'split export' END,
    new.scene_id);
END;
CREATE TRIGGER scene_label_added AFTER INSERT ON scene_label
BEGIN INSERT INTO notice VALUES ('split export', new.scene_id); END;
CREATE TRIGGER scene_label_removed AFTER DELETE ON scene_label
BEGIN INSERT INTO notice VALUES ('split export', old.scene_id); END;
CREATE TRIGGER withholding_added AFTER INSERT ON withholding
BEGIN INSERT INTO notice VALUES (iif(new.stage < 3, 'crop split export', 'split export'), new.scene_id); END;
CREATE TRIGGER withholding_removed AFTER DELETE ON withholding
BEGIN INSERT INTO notice VALUES (iif(old.stage < 3, 'crop split export', 'split export'), old.scene_id); END;
CREATE TRIGGER withholding_changed AFTER UPDATE ON withholding
BEGIN INSERT INTO notice VALUES ('export', new.scene_id); END;
CREATE TRIGGER scene_imagery_added AFTER INSERT ON scene_imagery
BEGIN INSERT INTO notice VALUES ('export', new.scene_id); END;
CREATE TRIGGER scene_imagery_removed AFTER DELETE ON scene_imagery
BEGIN INSERT INTO notice VALUES ('export', old.scene_id); END;
CREATE TRIGGER crop_gap_added AFTER INSERT ON crop_gap
BEGIN INSERT INTO notice VALUES ('crop', new.scene_id); END;
CREATE TRIGGER assignment_added AFTER INSERT ON assignment
BEGIN INSERT INTO notice VALUES ('split', new.scene_id); END;
CREATE TRIGGER scene_split_added AFTER INSERT ON scene_split
BEGIN INSERT INTO notice VALUES ('export', new.scene_id); END;
CREATE TRIGGER scene_split_removed AFTER DELETE ON scene_split
BEGIN INSERT INTO notice VALUES ('export', old.scene_id); END;
CREATE VIEW withheld AS
SELECT scene_id, reason, detail
FROM withholding AS w JOIN located USING (scene_id)
WHERE stage = (SELECT min(stage) FROM withholding WHERE scene_id = w.scene_id);
CREATE VIEW all_scenes AS
SELECT scene_id, s.split, timestamp_ns, date, season, terrain, trajectory_id, lat, lon, utm_e, utm_n, heading_deg,
       gnss_lat, gnss_lon, gnss_ins_offset_m, gt_px_x, gt_px_y, tile_utm_e0, tile_utm_n0, imu_prior_offset_deg,
       coalesce(i.flight_date, l.dop20_date) AS dop20_date, s.test_buffered,
       heading_true_deg, heading_grid_deg, lidar_frame, cell, heading_origin, terrain_origin, fix_quality, accuracy_m,
       fix_gap_s, drive, terrain_doubt,
       (SELECT reason FROM withholding WHERE scene_id = l.scene_id ORDER BY stage) AS withheld_reason,
       (SELECT detail FROM withholding WHERE scene_id = l.scene_id ORDER BY stage) AS withheld_detail
FROM located AS l LEFT JOIN scene_split AS s USING (scene_id) LEFT JOIN scene_imagery AS i USING (scene_id);
CREATE VIEW scenes AS
SELECT * FROM all_scenes WHERE withheld_reason IS NULL AND split IS NOT NULL;
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('source',3);
COMMIT;
