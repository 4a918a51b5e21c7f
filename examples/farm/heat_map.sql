-- Where were prey caught? It counts the catches in each square of 100 by 100 units, and runs on both DuckDB and Spark.
--
-- `positions` holds the states of Position. Hunt despawns an entity only when it is caught. So an entity that is missing
-- from the last tick of its recording was caught, and its last position says where.
WITH last_seen AS (
    SELECT recording, max(tick) AS tick, max_by(x, tick) AS x, max_by(y, tick) AS y
    FROM positions
    GROUP BY recording, entity
), endings AS (
    SELECT recording, max(tick) AS last_tick FROM last_seen GROUP BY recording
)
SELECT CAST(floor(x / 100) * 100 AS INT) AS west, CAST(floor(y / 100) * 100 AS INT) AS south, count(*) AS caught
FROM last_seen JOIN endings USING (recording)
-- A position that is NaN, or absurdly far away, is in no square.
WHERE tick < last_tick AND abs(x) < 1e9 AND abs(y) < 1e9
GROUP BY west, south
ORDER BY west, south
