"""The origins of a .stele file, as the lines that JSON has for them."""
import struct

import zstandard

from wire import Stream, require


def read_list(data):
    """The five columns, once for each item."""
    count = data.number()
    columns = [Stream(data.take(data.number())) for _ in range(5)]
    yield from [columns] * count
    require(not any(column.more() for column in columns), "bytes after the last origin")


def span(slot, generation, more):
    return f"{slot}v{generation}" + (f"-{slot + more}v{generation}" if more else "")


def read_origins(blocks):
    if not blocks:
        return []
    pieces = [Stream(zstandard.ZstdDecompressor().decompress(stored)) for _, stored in blocks]
    data = Stream(b"".join(piece.take(piece.number()) for piece in pieces))
    stamps = [f"{stamp:016x}" for stamp, in struct.iter_unpack("<Q", data.take(8 * data.number()))]
    lines, slot = [], 0
    for columns in read_list(data):
        gap, generation, source, more = (column.number() for column in columns[:4])
        lines.append(f"{span(slot + gap, generation, more)} {'spawned' if source & 1 else 'found'} {stamps[source // 4]}")
        slot += gap + more + 1
    slot = 0
    for columns in read_list(data):
        gap, generation, source, first_slot, first_generation = (column.number() for column in columns)
        slot += gap
        lines.append(f"{slot}v{generation} {'spawned' if source & 1 else 'found'} {stamps[source // 4]} "
                     f"as {first_slot}v{first_generation}{' despawned' if source & 2 else ''}")
    require(not data.more(), "bytes after the origins")
    return lines
