"""Pages to values in their JSON form. On the way it checks that pages are cut where they must be."""
import math
import struct
from typing import Any

from header import CODES, Type
from sections import Column, Page
from wire import Stream, require, used

BYTE = Type("u8")
# A row, its tail and its large values.
WholeRow = tuple[bytes, bytes, list[Column]]


def text(data: bytes) -> Any:
    try:
        return data.decode()
    except UnicodeDecodeError:
        return {"bytes": data.hex()}


def scalar(kind: str, row: bytes) -> Any:
    number, = struct.unpack("<" + CODES[kind], row)
    if kind[0] != "f":
        return number if abs(number) <= 2**53 else str(number)
    if math.isnan(number):
        bits = row[::-1].hex()
        return "nan" if bits in ("7fc00000", "7ff8000000000000") else "nan:" + bits
    if math.isinf(number):
        return str(number)
    decimals = (float(f"{number:.{digits}g}") for digits in range(1, 18))
    return next(one for one in decimals if struct.pack(CODES[kind], one) == struct.pack(CODES[kind], number))


class PageReader:
    def __init__(self, page: Page, depth: int) -> None:
        self.tails, self.large, self.depth = Stream(page.tails), list(page.large), depth

    def value(self, of: Type, row: bytes) -> Any:
        used.add(of.kind)
        of = of.target
        if of.kind in CODES:
            return scalar(of.kind, row)
        if of.kind == "entity":
            return "%dv%d" % struct.unpack("<II", row) if any(row) else None
        if of.kind == "enum":
            number = scalar(of.element.kind, row)
            return next((name for name, value in of.enumerators if (value - int(number)) % 2**64 == 0), number)
        if of.kind == "struct":
            rows = Stream(row)
            return {name: self.value(field, rows.take(field.row)) for name, field in of.fields}
        if of.kind == "variant":
            name, field = of.fields[row[0]]
            return {name: self.value(field, row[1:1 + field.row])}
        if of.kind == "optional":
            if of.counted:
                used.add("optional of a recursive type")
                held = self.counted(of.element, *struct.unpack("<I", row))
            else:
                held = [self.value(of.element, row[1:])] if row[0] else []
            return None if not held else held if of.element.target.kind in ("entity", "optional") else held[0]
        if of.kind == "string":
            return text(bytes(self.counted(BYTE, *struct.unpack("<I", row))))
        items = self.counted(of.element, *struct.unpack("<I", row)) if of.counted else self.values(of.element, row)
        return [[item["key"], item["value"]] for item in items] if of.kind == "map" else items

    def values(self, of: Type, rows: bytes) -> list[Any]:
        return [self.value(of, rows[at:at + of.row]) for at in range(0, len(rows), of.row)]

    def counted(self, element: Type, count: int) -> list[Any]:
        if count < 2**31:
            start = self.tails.at
            items = self.values(element, self.tails.take(count * element.row))
            require(self.tails.at - start <= 4096, "a value that should be large")
            return items
        used.add("large value inside a large value" if self.depth else "large value")
        column = self.large.pop(0)
        items = read_column(column, element, depth=self.depth + 1)
        size = sum(len(page.rows) + len(page.tails) for pages in column.values() for page in pages)
        require(len(items) == count - 2**31 and size > 4096, "a large value's size")
        return items


def cut(rows: list[tuple[int, int, bytes]], first: int = 0, places: int = 1024) -> list[int]:
    """The number of rows in each page of a range. A row is its place, its size with its tail, and its bytes."""
    if len(rows) <= 1 or sum(size for _, size, _ in rows) <= 32768:
        return [len(rows)] if rows else []
    if places == 1:
        used.add("one source on several pages")
        targets = [struct.unpack_from("<I", row, 8)[0] for _, _, row in rows]
        starts = [i for i, target in enumerate(targets) if i == 0 or target * 0x9E3779B1 % 2**32 < 2**23]
        return [end - start for start, end in zip(starts, starts[1:] + [len(rows)])]
    used.add("halved range")
    half = places // 2
    return (cut([row for row in rows if row[0] < first + half], first, half)
            + cut([row for row in rows if row[0] >= first + half], first + half, half))


def read_column(column: Column, of: Type, by_slot: bool = False, depth: int = 0) -> list[Any]:
    items: list[Any] = []
    for index, pages in sorted(column.items()):
        rows = []
        for page in pages:
            require(page.row_size == of.row, "a page's row size")
            reader = PageReader(page, depth)
            for at in range(0, len(page.rows), of.row):
                row, start = page.rows[at:at + of.row], reader.tails.at
                place = struct.unpack_from("<I", row)[0] if by_slot else len(items)
                require(place // 1024 == index, "a row's range")
                items.append(reader.value(of, row))
                rows.append((place % 1024, of.row + reader.tails.at - start, row))
            require(not reader.tails.more() and not reader.large, "a page's end")
        require(cut(rows) == [page.row_count for page in pages], "where pages are cut")
    return items


def split_rows(column: Column, of: Type) -> list[WholeRow]:
    rows = []
    for page in (page for _, pages in sorted(column.items()) for page in pages):
        reader = PageReader(page, 0)
        for at in range(0, len(page.rows), of.row):
            row, start, large = page.rows[at:at + of.row], reader.tails.at, list(reader.large)
            reader.value(of, row)
            rows.append((row, page.tails[start:reader.tails.at], large[:len(large) - len(reader.large)]))
    return rows


def join_rows(rows: list[WholeRow], of: Type) -> Column:
    """The reverse, for a column whose places are positions."""
    column: Column = {}
    for first in range(0, len(rows), 1024):
        rest = rows[first:first + 1024]
        for count in cut([(place, len(row) + len(tail), row) for place, (row, tail, _) in enumerate(rest)]):
            (own, tails, large), rest = zip(*rest[:count]), rest[count:]
            column.setdefault(first // 1024, []).append(Page(count, of.row, b"".join(own), b"".join(tails), sum(large, [])))
    return column
