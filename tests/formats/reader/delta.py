"""Blocks and the directory: from the sections of a base to those of a world."""
import struct
from collections.abc import Iterator

import zstandard

from header import Declaration, Type
from sections import Column, Page, Section, column_types, with_events
from values import join_rows, split_rows
from wire import Stream, require, used

# Its raw size and its stored bytes.
Block = tuple[int, bytes]


def read_group(block: Stream) -> Iterator[Page]:
    size, mask = block.number(), block.number()
    sizes = [(block.number(), block.number()) for _ in range(block.number())]
    total = sum(count for count, _ in sizes)
    stored = block.take(total * size)
    rows = bytearray(stored)
    used.add("byte planes" if size <= 128 else "wide rows")
    for byte in range(size if size <= 128 else 0):
        rows[byte::size] = stored[byte * total:(byte + 1) * total]
    all_rows = Stream(bytes(rows))
    for count, tails in sizes:
        own = bytearray(all_rows.take(count * size))
        for word in (bit for bit in range(32) if mask >> bit & 1):
            index = 0
            for at in range(4 * word, len(own), size):
                zigzag, = struct.unpack_from("<I", own, at)
                index = (index + (zigzag >> 1 ^ -(zigzag & 1))) % 2**32
                struct.pack_into("<I", own, at, index)
        yield Page(count, size, bytes(own), block.take(tails))


def blocks_of(data: bytes) -> list[Block]:
    """Those that each follow their two sizes."""
    stream, blocks = Stream(data), []
    while stream.more():
        blocks.append((stream.number(), stream.take(stream.number())))
    return blocks


def xor(data: bytes, other: bytes) -> bytes:
    return bytes(a ^ b for a, b in zip(data, other)) + data[len(other):]


class Delta:
    def __init__(self, blocks: list[Block]) -> None:
        directory = b""
        pages: list[Page] = []
        used.add("several blocks" if len(blocks) > 1 else "one block")
        for raw_size, stored in blocks:
            require(zstandard.frame_content_size(stored) == raw_size, "a block's size")
            block = Stream(zstandard.ZstdDecompressor().decompress(stored))
            directory += block.take(block.number())
            while block.more():
                pages += read_group(block)
        self.directory, self.pages = Stream(directory), iter(pages)
        self.borrowed: list[Column] = []
        self.number = self.directory.number

    def apply(self, base: list[Section], declarations: list[Declaration]) -> list[Section]:
        sections: list[Section] = []
        rest = iter(base)
        while edit := self.number():
            used.add(["drop", "change", "insert", "borrow", "splice"][edit - 1])
            if edit == 4:
                section, column, index, page, nth = (self.number() for _ in range(5))
                self.borrowed.append(base[section].columns[column][index][page].large[nth])
                continue
            sections += [next(rest) for _ in range(self.number())]
            if edit == 3:
                kind = self.number()
                types = [with_events(declarations[self.number()], declarations) for _ in range(self.number())]
                old = Section(kind, types, [{} for _ in column_types(kind, types)])
            else:
                old = next(rest)
            if edit == 5:
                sections.append(old._replace(columns=[self.splice(old.columns[0], old.types[0].type)]))
            elif edit != 1:
                sections.append(old._replace(columns=[self.column(column, self.borrowed) for column in old.columns]))
        require(not self.directory.more() and next(self.pages, None) is None, "the directory's end")
        return sections + list(rest)

    def splice(self, base: Column, of: Type) -> Column:
        new = split_rows(self.column({}, self.borrowed), of)
        at, first, count = self.number(), self.number(), self.number()
        return join_rows(new[:at] + split_rows(base, of)[first:first + count] + new[at:], of)

    def column(self, base: Column, borrowed: list[Column]) -> Column:
        column, index = dict(base), -1
        while step := self.number():
            index += step
            old = base.get(index, [])
            starts: list[Column] = [{}, *(large for page in old for large in page.large), *borrowed]
            column[index] = [self.page(old)._replace(large=[self.column(starts[self.number()], []) for _ in range(self.number())])
                             for _ in range(self.number())]
            if not column[index]:
                used.add("removed range")
                del column[index]
        return column

    def page(self, old: list[Page]) -> Page:
        position, form = divmod(self.number(), 4)
        used.update([f"form {form}", "later base page" if position else "first base page"])
        if form == 0:
            return next(self.pages)
        base = old[position]
        if form == 1:
            return base
        page = next(self.pages) if form == 2 else self.sparse(base.row_size)
        if (page.row_count, len(page.tails)) != (base.row_count, len(base.tails)):
            used.add(f"form {form} of another size")
        return page._replace(rows=xor(page.rows, base.rows), tails=xor(page.tails, base.tails))

    def sparse(self, row_size: int) -> Page:
        count, tails, data = self.number(), self.number(), b""
        while length := self.number():
            data += bytes(self.number()) + self.directory.take(length)
        data = data.ljust(count * row_size + tails, b"\0")
        return Page(count, row_size, data[:count * row_size], data[count * row_size:])
