""".stele files and journals."""
import contextlib
import sqlite3
import struct

from delta import Delta
from header import read_header
from origins import read_origins
from wire import Stream, hash_bytes, hash_words, require, used
from world import World


def read_stele(path):
    file = Stream(path.read_bytes())
    signature, checksum, version, size = struct.unpack("<8sQII", file.take(24))
    require(signature == b"\x89STELE\r\n", "not a .stele file")
    require(hash_bytes(file.data[16:24 + size]) == checksum, "the header's checksum")
    require(version in (1, 2), "another version")
    header, blocks = read_header(file.take(size)), []
    for checksum, stored_size, raw_size in header.blocks:
        blocks.append((raw_size, file.take(stored_size)))
        require(hash_bytes(blocks[-1][1]) == checksum, "a block's checksum")
    require(not file.more(), "bytes after the last block")
    state_blocks = len(blocks) - header.origin_blocks
    world = World(header, Delta(blocks[:state_blocks]).apply([], header.declarations), header.hash)
    world.origins = read_origins(blocks[state_blocks:])
    require(len(world.entities) == header.entities, "the number of entities")
    return world


def apply(data, base, header):
    data, blocks = Stream(data), []
    while data.more():
        blocks.append((data.number(), data.take(data.number())))
    return Delta(blocks).apply(base, header.declarations)


def rows(database, table):
    return [[cell % 2**64 if isinstance(cell, int) else cell for cell in row]
            for row in database.execute(f"SELECT * FROM {table} ORDER BY rowid")]


def recorded_ticks(database):
    """By the extent, which also vouches for the marks."""
    ticks, marks = [], rows(database, "marks")
    for _, first, end, checksum, gaps, mark_sum in rows(database, "extent"):
        require(checksum == hash_words([first, end], hash_bytes(gaps, mark_sum)), "the extent's checksum")
        require(mark_sum == sum(mark[3] for mark in marks) % 2**64, "the sum of marks")
        gaps = Stream(gaps)
        while gaps.more():
            used.add("gap")
            held = gaps.number()
            ticks += range(first, first + held)
            first += held + gaps.number()
        ticks += range(first, end)
    for _, tick, name, checksum in marks:
        used.add("mark")
        require(checksum == hash_bytes(name, tick) and tick in ticks, "a mark's checksum")
    return ticks


def read_checkpoints(row, sections, header):
    tick, listed, data_checksum, checksum, data = row
    require(data_checksum == hash_bytes(data) and checksum == hash_words([tick, hash_bytes(listed), len(data), data_checksum]),
            "the checksums of checkpoints")
    listed, data, checkpoints = Stream(listed), Stream(data), []
    while listed.more():
        checkpoints.append((listed.take(listed.number()).decode(), *struct.unpack("<Q", listed.take(8)),
                            data.take(listed.number())))
    for label, expected, delta in reversed(checkpoints):
        used.add("checkpoint with a world" if delta else "checkpoint without a world")
        if delta:
            sections = apply(delta, sections, header)
            yield f"{tick}:{label}", World(header, sections, expected)


def read_journal(path):
    """Each world, by "TICK" or "TICK:LABEL". Opening a journal folds its -wal file into it."""
    with contextlib.closing(sqlite3.connect(path)) as database:
        require(database.execute("PRAGMA application_id").fetchone() == (0x5354454C,), "not a journal")
        require(database.execute("PRAGMA user_version").fetchone() == (1,), "another version")
        headers, ticks, worlds = {}, rows(database, "ticks"), {}
        checkpoints = {row[0]: row for row in rows(database, "checkpoints")}
        require([row[0] for row in ticks] == recorded_ticks(database), "which ticks there are")
        for key, checksum, data in rows(database, "headers"):
            require(checksum == hash_bytes(data, key), "a header's checksum")
            headers[key] = read_header(data)
    sections = []
    for tick, keyframe, header, expected, inputs, has_checkpoints, data_checksum, checksum, data in ticks:
        words = [tick, keyframe, header, expected, hash_bytes(inputs), len(data), data_checksum]
        require(data_checksum == hash_bytes(data) and checksum == hash_words(words, has_checkpoints), "a tick's checksums")
        is_keyframe = max(keyframe, ticks[0][0]) == tick
        used.add("keyframe before the first tick" if keyframe < ticks[0][0] else "keyframe" if is_keyframe else "delta")
        sections = apply(data, [] if is_keyframe else sections, headers[header])
        worlds[str(tick)] = World(headers[header], sections, expected)
        if has_checkpoints:
            worlds.update(read_checkpoints(checkpoints[tick], sections, headers[header]))
    return worlds
