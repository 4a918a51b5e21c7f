-- 1 if the tick has a row in checkpoints. It is the seed of the row's checksum.
ALTER TABLE ticks ADD COLUMN checkpoints INTEGER NOT NULL DEFAULT 0;

-- list:     each checkpoint's label, hash, and the size of its world in data.
-- checksum: of the row, with data standing in by its size and data_checksum.
-- data:     the worlds that were kept. Each is a delta from the next, and the last from the tick.
CREATE TABLE checkpoints (
    tick          INTEGER PRIMARY KEY REFERENCES ticks,
    list          BLOB    NOT NULL,
    data_checksum INTEGER NOT NULL,
    checksum      INTEGER NOT NULL,
    data          BLOB    NOT NULL
);

CREATE TABLE marks (
    id       INTEGER PRIMARY KEY,
    tick     INTEGER NOT NULL REFERENCES ticks,
    name     TEXT    NOT NULL,
    checksum INTEGER NOT NULL
);

-- For each stretch of ticks that was not recorded: how many were since the last, and its length.
ALTER TABLE extent ADD COLUMN gaps BLOB NOT NULL DEFAULT x'';
-- The sum of the marks' checksums, so that a lost mark does not go unnoticed.
ALTER TABLE extent ADD COLUMN marks INTEGER NOT NULL DEFAULT 0;
