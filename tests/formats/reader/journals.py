"""Journals of versions 1 and 2."""
import contextlib
import json
import sqlite3
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from delta import Delta, blocks_of
from header import INPUT, Header, read_header
from predicted import History, apply_packed
from schemas import same_schema
from sections import Page, Section
from values import read_column
from wire import Stream, hash_bytes, hash_words, require, used
from world import World

Row = list[Any]


class Journal(NamedTuple):
    # By "TICK" or "TICK:LABEL".
    worlds: dict[str, World]
    hashes: dict[int, int]
    inputs: dict[int, list[dict[str, Any]]]
    marks: dict[str, int]


def read_session(database: sqlite3.Connection) -> tuple[int, ...]:
    """The commit's token and number, those of the one before, and the flags."""
    data, = database.execute("SELECT data FROM session").fetchone()
    *words, checksum = struct.unpack("<6Q", data)
    require(hash_words(words) == checksum, "the session's checksum")
    used.update(f"session flag {flag}" for flag in (1, 2, 4, 8) if words[4] & flag)
    return tuple(words)


def expects_log(path: Path) -> bool:
    """Whether the file, read without any -wal file, says that its newest ticks are in one."""
    with contextlib.closing(sqlite3.connect(path.as_uri() + "?immutable=1", uri=True)) as database:
        return database.execute("PRAGMA user_version").fetchone() != (1,) and bool(read_session(database)[4] & 1)


def read_tables(path: Path) -> dict[str, list[Row]]:
    """Opening a journal folds its -wal file into it."""
    if expects_log(path):
        require(Path(f"{path}-wal").exists(), "a missing -wal file")
    with contextlib.closing(sqlite3.connect(path)) as database:
        require(database.execute("PRAGMA application_id").fetchone() == (0x5354454C,), "not a journal")
        version, = database.execute("PRAGMA user_version").fetchone()
        require(version in (1, 2), "another version")
        if version == 2:
            read_session(database)
        database.text_factory = bytes
        tables: dict[str, list[Row]] = {"pieces": [], "gaps": []}
        for table in ["headers", "ticks", "checkpoints", "marks", "extent"] + list(tables) * (version - 1):
            tables[table] = [[cell % 2**64 if isinstance(cell, int) else cell for cell in row]
                             for row in database.execute(f"SELECT * FROM {table} ORDER BY rowid")]
    return tables


def joined(column: bytes, pieces: dict[int, bytes], what: str) -> bytes:
    if not column.startswith(b"\0"):
        return column
    used.add(f"pieces of {what}")
    stub = Stream(column[1:])
    first, count, size = stub.number(), stub.number(), stub.number()
    value = b"".join(pieces[first + i] for i in range(count))
    require(len(value) >= size, "the size of pieces")
    return value[:size] + stub.rest()


def read_gaps(first: int, column: bytes, rows: list[Row]) -> list[Row]:
    if column.startswith(b"\0"):
        used.add("row of gaps")
        require(struct.unpack("<Q", column[1:])[0] == sum(map(hash_words, rows)) % 2**64, "the sum of gaps")
        return rows
    listed, gaps = Stream(column), []
    while listed.more():
        used.add("list of gaps")
        start = first + listed.number()
        first = start + listed.number()
        gaps.append([start, first])
    return gaps


def recorded_ticks(tables: dict[str, list[Row]]) -> list[int]:
    """By the extent, which also vouches for the marks."""
    ticks: list[int] = []
    marks = tables["marks"]
    for _, first, end, checksum, gaps, mark_sum in tables["extent"]:
        require(checksum == hash_words([first, end], hash_bytes(gaps, mark_sum)), "the extent's checksum")
        require(mark_sum == sum(mark[3] for mark in marks) % 2**64, "the sum of marks")
        for start, after in [*read_gaps(first, gaps, tables["gaps"]), [end, end]]:
            ticks += range(first, start)
            first = after
    for _, tick, name, checksum in marks:
        used.add("mark")
        require(checksum == hash_bytes(name, tick) and tick in ticks, "a mark's checksum")
    return ticks


def read_input_page(data: Stream, count: int, row_size: int) -> Page:
    stored = data.take(data.number())
    large = [{index: [read_input_page(data, data.number(), data.number()) for _ in range(data.number())]
              for index in range(data.number())} for _ in range(data.number())]
    used.add("input with a large value" if large else "input with tails")
    return Page(count, row_size, stored[:count * row_size], stored[count * row_size:], large)


def read_inputs(stored: bytes, header: Header) -> list[dict[str, Any]]:
    if stored.startswith(b"["):
        used.add("inputs as JSON")
        return [{"player": 0, **one} for one in json.loads(stored)]
    data, inputs, types = Stream(stored), [], [one for one in header.declarations if one.role == INPUT]
    while data.more():
        position, flag = divmod(data.number(), 4)
        declared, player = types[position - 1], data.number() if flag else 0
        used.add("input of a player" if flag else "input of player 0")
        size = declared.type.row
        page = Page(1, size, data.take(size), b"") if declared.type.flat else read_input_page(data, 1, size)
        inputs.append({"type": declared.name, "value": read_column({0: [page]}, declared.type)[0], "player": player})
    return inputs


def read_checkpoints(row: Row, pieces: dict[int, bytes], sections: list[Section], header: Header) -> Iterator[tuple[str, World]]:
    tick, listed, data_checksum, checksum, data = row
    data = joined(data, pieces, "checkpoints")
    require(data_checksum == hash_bytes(data) and checksum == hash_words([tick, hash_bytes(listed), len(data), data_checksum]),
            "the checksums of checkpoints")
    listed, data, checkpoints = Stream(listed), Stream(data), []
    while listed.more():
        checkpoints.append((listed.take(listed.number()).decode(), int.from_bytes(listed.take(8), "little"),
                            data.take(listed.number())))
    for label, expected, delta in reversed(checkpoints):
        used.add("checkpoint with a world" if delta else "checkpoint without a world")
        if delta:
            sections, _ = apply_packed(delta, sections, header.declarations, {})
            yield f"{tick}:{label}", World(header, sections, expected)


def without_header_copy(stored: bytes, header: Header) -> bytes:
    if not stored.startswith(b"\1\0"):
        return stored
    used.add("copy of a header")
    data = Stream(stored[2:])
    copy = read_header(Delta(blocks_of(data.take(data.number()))).directory.rest())
    require(copy.metadata == header.metadata and same_schema(copy, header), "a header's copy")
    return data.rest()


def read_journal(path: Path) -> Journal:
    tables, headers, journal = read_tables(path), {}, Journal({}, {}, {}, {})
    journal.marks.update((name.decode(), tick) for _, tick, name, _ in sorted(tables["marks"], key=lambda mark: mark[1]))
    ticks, pieces = tables["ticks"], {key: data for key, _, data in tables["pieces"]}
    checkpoints = {row[0]: row for row in tables["checkpoints"]}
    require([row[0] for row in ticks] == recorded_ticks(tables), "which ticks there are")
    for key, checksum, data in tables["headers"]:
        require(checksum == hash_bytes(data, key), "a header's checksum")
        headers[key] = read_header(data)
    sections: list[Section] = []
    history: History = {}
    for tick, keyframe, key, expected, inputs, has_checkpoints, data_checksum, checksum, data in ticks:
        header, inputs, data = headers[key], joined(inputs, pieces, "inputs"), joined(data, pieces, "a tick")
        words = [tick, keyframe, key, expected, hash_bytes(inputs), len(data), data_checksum]
        require(data_checksum == (hash_bytes(data) if data else 0) and checksum == hash_words(words, has_checkpoints),
                "a tick's checksums")
        journal.hashes[tick], journal.inputs[tick] = expected, read_inputs(inputs, header)
        is_keyframe = max(keyframe, ticks[0][0]) == tick
        used.add("tick without a world" if not data else "keyframe before the first tick" if keyframe < ticks[0][0]
                 else "keyframe" if is_keyframe else "delta")
        if data:
            sections, history = apply_packed(without_header_copy(data, header), [] if is_keyframe else sections,
                                             header.declarations, history)
            journal.worlds[str(tick)] = World(header, sections, expected)
        if has_checkpoints:
            journal.worlds.update(read_checkpoints(checkpoints[tick], pieces, sections, header))
    return journal
