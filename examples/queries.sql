-- Questions to a manifest: sqlite3 -readonly -box dataset/manifest.sqlite < examples/queries.sql

-- Scenes by split and season.
SELECT split, sum(season = 'winter') AS winter, sum(season = 'spring') AS spring, sum(season = 'summer') AS summer,
       sum(season = 'autumn') AS autumn, sum(terrain = 'paved') AS paved, count(*) AS total
FROM scenes GROUP BY split ORDER BY total DESC;

-- What each drive lost, and why.
SELECT drive, withheld_reason, count(*) AS scenes
FROM all_scenes WHERE withheld_reason IS NOT NULL GROUP BY drive, withheld_reason;

-- The five most crowded cells.
SELECT cell, group_concat(DISTINCT split) AS split, count(*) AS scenes
FROM scenes GROUP BY cell ORDER BY scenes DESC, cell LIMIT 5;

-- Days from the drive to the flight.
SELECT split, min(days) AS least, round(avg(days)) AS mean, max(days) AS most
FROM (SELECT split, julianday(dop20_date) - julianday(date) AS days FROM scenes) GROUP BY split;

-- The room that each modality takes.
SELECT modality, count(*) AS files, round(sum(size) / 1e6, 1) AS megabytes FROM files GROUP BY modality;

-- The imagery, by flight.
SELECT flight_date, count(*) AS tiles FROM tiles GROUP BY flight_date;
