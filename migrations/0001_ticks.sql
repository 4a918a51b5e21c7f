-- Hashes and checksums are XXH3, stored as the signed integer with the same bits.

-- The schema and metadata of the ticks that name it: a Header of schema/header.fbs.
CREATE TABLE headers (
    id       INTEGER PRIMARY KEY,
    checksum INTEGER NOT NULL,
    data     BLOB    NOT NULL
);

-- keyframe: the tick that this one's chain of deltas starts from; its own number in a keyframe.
-- inputs:   a JSON array of {"type", "value"}.
-- checksum: of the row, with data standing in by its size and data_checksum.
-- data:     last, so that listing ticks does not read it.
CREATE TABLE ticks (
    tick          INTEGER PRIMARY KEY,
    keyframe      INTEGER NOT NULL,
    header        INTEGER NOT NULL REFERENCES headers,
    hash          INTEGER NOT NULL,
    inputs        TEXT    NOT NULL,
    data_checksum INTEGER NOT NULL,
    checksum      INTEGER NOT NULL,
    data          BLOB    NOT NULL
);

-- One row once there is a tick, so that ticks lost from either end do not go unnoticed.
CREATE TABLE extent (
    id         INTEGER PRIMARY KEY CHECK (id = 1),
    first_tick INTEGER NOT NULL,
    end_tick   INTEGER NOT NULL,
    checksum   INTEGER NOT NULL
);
