"""The origins of a .stele file, as the lines that JSON has for them."""
import re
import struct
from collections.abc import Iterator

from delta import Block, Delta
from wire import Stream, require, used


def read_list(data: Stream) -> Iterator[list[Stream]]:
    """The five columns, once for each item."""
    count = data.number()
    columns = [Stream(data.take(data.number())) for _ in range(5)]
    yield from [columns] * count
    require(not any(column.more() for column in columns), "bytes after the last origin")


def span(slot: int, generation: int, more: int) -> str:
    return f"{slot}v{generation}" + (f"-{slot + more}v{generation}" if more else "")


def read_origins(blocks: list[Block]) -> list[str]:
    if not blocks:
        return []
    data = Delta(blocks).directory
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


def by_entity(lines: list[str]) -> dict[str, list[tuple[str, str, str, bool]]]:
    """For each id, its origins with the main one first: how, the stamp, the id there, and whether it is despawned."""
    origins: dict[str, list[tuple[str, str, str, bool]]] = {}
    for line in lines:
        parts = re.fullmatch(r"(\d+)v(\d+)(?:-(\d+)v\2)? (found|spawned) (\w{16})(?: as (\d+)v(\d+)( despawned)?)?", line)
        if parts is None:
            raise ValueError(line)
        first, generation, last, how, stamp, was, was_generation, despawned = parts.groups()
        used.add(" ".join(["origins" if last else "origin", how] + ["as"] * bool(was) + ["despawned"] * bool(despawned)))
        for step in range(int(last or first) - int(first) + 1):
            own = origins.setdefault(f"{int(first) + step}v{generation}", [])
            own.append((how, stamp, f"{int(was or first) + step}v{was_generation or generation}", bool(despawned)))
            used.update(["several origins"] * (len(own) > 1))
        used.update(["origin from a migration"] * (int(was_generation or 0) >= 2**31))
    return origins
