-- Version 2 only adds tables, so a reader takes a journal of version 1 as it is.

-- The bulk of a long value in ticks or checkpoints, which says where its pieces start.
CREATE TABLE pieces (
    id   INTEGER PRIMARY KEY,
    tick INTEGER NOT NULL,
    data BLOB    NOT NULL
);

-- Each stretch of ticks that was not recorded.
CREATE TABLE gaps (
    first_tick INTEGER PRIMARY KEY,
    end_tick   INTEGER NOT NULL
);

-- What ties the file to its own write-ahead log while it is being recorded.
CREATE TABLE session (
    id   INTEGER PRIMARY KEY,
    data BLOB    NOT NULL
);
