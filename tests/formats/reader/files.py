""".stele files, and deltas for the network."""
import struct
from pathlib import Path

from delta import Delta
from header import read_header
from origins import read_origins
from predicted import apply_packed
from schemas import fingerprint, same_schema
from wire import Stream, hash_bytes, require, used
from world import World


def read_stele(path: Path) -> World:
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
    require(len(world.state.entities) == header.entities, "the number of entities")
    return world


def read_network_delta(path: Path, base: World) -> World:
    file = Stream(path.read_bytes())
    signature, checksum = struct.unpack("<4sQ", file.take(12))
    require(signature == b"\x89SD\n" and hash_bytes(file.data[12:]) == checksum, "a delta's checksum")
    require(file.number() == 2, "another version")
    base_hash, base_types, expected = struct.unpack("<QIQ", file.take(20))
    require(base_hash == base.hash and base_types == fingerprint(base.header) % 2**32, "a delta's base")
    stored = file.take(file.number())
    header = read_header(stored) if stored else base.header
    keeps_base = same_schema(header, base.header)
    used.add("delta without a header" if not stored else "delta with new metadata" if keeps_base else "delta with a new schema")
    sections, _ = apply_packed(file.rest(), base.sections if keeps_base else [], header.declarations, {})
    return World(header, sections, expected)
