-- Hashes and checksums are XXH3, stored as the signed integer with the same bits.
-- docs/binary-formats.md says what each is taken of.

-- The schema and metadata of the ticks that name it: a Header of schema/header.fbs.
CREATE TABLE headers (
    id       INTEGER PRIMARY KEY,
    checksum INTEGER NOT NULL,
    data     BLOB    NOT NULL
);

-- keyframe:    the tick that this one's chain of deltas starts from; its own number in a keyframe.
-- inputs:      a JSON array of {"type", "value", "player"}.
-- checkpoints: 1 if the tick has a row in checkpoints, else 0.
-- data:        last, so that listing ticks does not read it.
CREATE TABLE ticks (
    tick          INTEGER PRIMARY KEY,
    keyframe      INTEGER NOT NULL,
    header        INTEGER NOT NULL REFERENCES headers,
    hash          INTEGER NOT NULL,
    inputs        TEXT    NOT NULL,
    checkpoints   INTEGER NOT NULL,
    data_checksum INTEGER NOT NULL,
    checksum      INTEGER NOT NULL,
    data          BLOB    NOT NULL
);

-- list: each checkpoint's label, hash, and the size of its world in data.
-- data: the worlds that were kept. Each is a delta from the next, and the last from the tick.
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

-- One row once there is a tick, so that lost ticks and marks do not go unnoticed.
-- gaps:  for each stretch of ticks that was not recorded, how many were since the last, and its length.
-- marks: the sum of the marks' checksums.
CREATE TABLE extent (
    id         INTEGER PRIMARY KEY CHECK (id = 1),
    first_tick INTEGER NOT NULL,
    end_tick   INTEGER NOT NULL,
    checksum   INTEGER NOT NULL,
    gaps       BLOB    NOT NULL,
    marks      INTEGER NOT NULL
);
