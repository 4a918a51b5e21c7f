"""Packed deltas: predicted rows, and then an ordinary delta."""
import struct
from collections.abc import Iterator, Sequence

from delta import Delta, blocks_of
from header import COMPONENT, Declaration
from sections import Page, Section, column_types, shape_hash
from wire import Stream, require, used

WIDTHS = [1, 2, 4, 8, 4, 8]
F32, F64 = 4, 5

# A section, a range, and a row or a byte of tails in that range.
Place = tuple[int, int, int]
# The rows before the last, by the hash of a shape, a column and a range.
History = dict[tuple[int, int, int], list[bytes]]
# A range's rows, its tails, and its rows in the history.
SourceRange = tuple[list[bytes], bytes, list[bytes]]


def tame(bits: int, kind: int) -> float:
    fraction, bias, reach, code = (23, 127, 42, "<f") if kind == F32 else (52, 1023, 300, "<d")
    if abs((bits >> fraction & 2 * bias + 1) - bias) > reach:
        return 0.0
    return float(struct.unpack(code, bits.to_bytes(WIDTHS[kind], "little"))[0])


def bits_of(value: float, kind: int) -> int:
    """A double is so much finer that rounding a float's sum or product twice does no harm."""
    return int.from_bytes(struct.pack("<f" if kind == F32 else "<d", value), "little")


def rounded(value: float, kind: int) -> float:
    return float(struct.unpack("<f", struct.pack("<f", value))[0]) if kind == F32 else value


def guess(last: int, operand: int, factor: int | None, kind: int) -> int:
    """The factor is None if the operand is the value before the last."""
    if kind < F32:
        return (last + (last - operand if factor is None else operand * factor)) % (1 << 8 * WIDTHS[kind])
    start, other = tame(last, kind), tame(operand, kind)
    step = rounded(start - other if factor is None else other * tame(factor, kind), kind)
    return bits_of(start + step, kind) if step else last


def to_grid(bits: int, kind: int, grid: int) -> int:
    steps = tame(bits, kind) * grid
    return int(steps + (0.5 if steps >= 0 else -0.5)) % 2**64 if abs(steps) < 2**50 else 0


def from_grid(steps: int, kind: int, grid: int) -> int:
    return bits_of(float(steps - 2**64 if steps >> 63 else steps) / grid, kind)


def numbers(rows: Sequence[bytes], offset: int, kind: int) -> list[int]:
    return [int.from_bytes(row[offset:offset + WIDTHS[kind]], "little") for row in rows]


def stored_types(section: Section) -> list[str | None]:
    return [None, *(one.name for one in section.types if one.role == COMPONENT and one.type.fields)]


class Prediction:
    def __init__(self, script: Stream, bits: bytes, base: list[Section], history: History) -> None:
        self.script, self.number, self.bits = script, script.number, int.from_bytes(bits, "little")
        self.base, self.history = base, history
        self.earlier: History = {}
        self.joined: dict[tuple[int, int, int], SourceRange] = {}
        self.sections = [section._replace(columns=[dict(column) for column in section.columns]) for section in base]
        self.size = position = 0
        while script.more():
            position += self.number()
            self.range(position, self.number())
        require(self.bits == 0, "bits left over")

    def places(self, position: int, index: int) -> Iterator[Place | None]:
        """Where each row, or each byte of tails, was. It is None for a new one."""
        for _ in range(self.number()):
            count, form = divmod(self.number(), 4)
            source = (self.number(), self.number()) if form == 2 else (position, index)
            first = self.number() if form else 0
            used.add("new rows" if not form else "rows of its own section" if source[0] == position else "rows of another table")
            yield from ((*source, first + i) if form else None for i in range(count))

    def source_range(self, place: Place | None, position: int, column: int) -> SourceRange | None:
        """None if the place has no such column."""
        if place is None:
            return None
        section = self.base[place[0]]
        if place[0] != position:
            name = stored_types(self.base[position])[column]
            if name not in stored_types(section):
                return None
            column = stored_types(section).index(name)
        key = place[0], column, place[1]
        if key not in self.joined:
            pages = section.columns[column][place[1]]
            rows = [page.rows[at:at + page.row_size] for page in pages for at in range(0, len(page.rows), page.row_size)]
            earlier = self.history.get((shape_hash(section), *key[1:]), rows)
            self.joined[key] = rows, b"".join(page.tails for page in pages), earlier
        return self.joined[key]

    def source(self, place: Place | None, position: int, column: int) -> tuple[bytes, bytes] | None:
        """A row's last value and the one before, or None if it had none."""
        found = self.source_range(place, position, column)
        return (found[0][place[2]], found[2][place[2]]) if found and place else None

    def tails(self, position: int, index: int, column: int) -> bytes:
        found = ((place, self.source_range(place, position, column)) for place in self.places(position, index))
        return bytes(source[1][place[2]] if source and place else 0 for place, source in found)

    def range(self, position: int, index: int) -> None:
        section, places = self.base[position], list(self.places(position, index))
        counts, tails, sources = {}, {}, {}
        self.last: dict[int, list[bytes]] = {}
        self.before: dict[int, list[bytes]] = {}
        self.now: dict[int, list[bytearray]] = {}
        for column, row_type in enumerate(column_types(section.kind, section.types)):
            if pages := self.number():
                counts[column] = [self.number() for _ in range(pages - 1)]
                counts[column].append(len(places) - sum(counts[column]))
                tails[column] = [b"" if row_type.flat else self.tails(position, index, column) for _ in range(pages)]
                sources[column], last = [self.source(place, position, column) for place in places], [bytes(row_type.row)]
                for source in sources[column]:
                    last.append(source[0] if source else last[-1])
                self.last[column], self.now[column] = last[1:], [bytearray(row) for row in last[1:]]
                self.before[column] = [source[1] if source else row for source, row in zip(sources[column], last[1:])]
        for _ in range(self.number()):
            self.field()
        for column, rows in self.now.items():
            self.earlier[shape_hash(section), column, index] = [
                source[0] if source else bytes(row) for source, row in zip(sources[column], rows)]
            old = section.columns[column].get(index, [])
            self.sections[position].columns[column][index] = list(self.pages(rows, counts[column], tails[column], old))

    def pages(self, rows: list[bytearray], counts: list[int], tails: list[bytes], old: list[Page]) -> Iterator[Page]:
        for nth, count in enumerate(counts):
            large = [one for page in old[nth:nth + 1 if nth + 1 < len(counts) else None] for one in page.large]
            used.update(["predicted rows with tails"] * bool(tails[nth]) + ["predicted range of several pages"] * bool(nth))
            self.size += count * len(rows[0]) + len(tails[nth]) + 1024
            yield Page(count, len(rows[0]), b"".join(rows[:count]), tails[nth], large)
            rows = rows[count:]

    def field(self) -> None:
        code, column, offset = self.number(), self.number(), self.number()
        kind, how, width = code % 8, code // 8 % 8, WIDTHS[code % 8]
        used.update([f"number kind {kind}", f"prediction {how}"] + [f"sum of kind {kind}"] * (how in (2, 3)))
        values, operands, factor = numbers(self.last[column], offset, kind), numbers(self.before[column], offset, kind), None
        if how > 1:
            other = self.number()
            operands = numbers(self.now[other] if how % 2 else self.last[other], self.number(), kind)
        if how in (2, 3):
            factor = int.from_bytes(self.script.take(width), "little")
        if how > 3:
            values = operands
        elif how:
            values = [guess(last, operand, factor, kind) for last, operand in zip(values, operands)]
        if code >= 64:
            used.add("grid")
            grid = self.number()
            values = [from_grid(one, kind, grid) for one in self.correct([to_grid(one, kind, grid) for one in values], 8)]
        for row, value in zip(self.now[column], self.correct(values, width)):
            row[offset:offset + width] = value.to_bytes(width, "little")

    def long_number(self, stored_bits: int) -> int:
        self.bits, low = divmod(self.bits, 1 << stored_bits)
        return 1 << stored_bits | low

    def correct(self, values: list[int], width: int) -> list[int]:
        usual, recent, at = self.number(), [0] * 128, 0
        while at < len(values) and (symbol := self.script.take(1)[0]) != 127:
            used.add("miss" if symbol < 64 else "run of hits" if symbol < 128 else "recent value")
            if symbol < 64:
                miss = self.long_number((symbol + usual) % 64)
                values[at] = (values[at] + (miss >> 1 ^ -(miss & 1))) % 256**width
                recent[values[at] * 0x9E3779B97F4A7C15 % 2**64 >> 57] = values[at]
            elif symbol >= 128:
                values[at] = recent[symbol - 128]
            at += self.long_number(symbol - 64) if 64 <= symbol < 128 else 1
        return values


def apply_packed(data: bytes, base: list[Section], declarations: list[Declaration],
                 history: History) -> tuple[list[Section], History]:
    """The sections, and the history for the next delta."""
    if not data.startswith(b"\1\1"):
        return Delta(blocks_of(data)).apply(base, declarations), {}
    stream = Stream(data[2:])
    size, bits, script = stream.number(), stream.take(stream.number()), stream.take(stream.number())
    made = Prediction(Delta(blocks_of(script)).directory, bits, base, history)
    require(made.size == size, "the size of predicted rows")
    rest = stream.rest()
    used.add("predicted rows and blocks" if rest else "predicted rows alone" if script else "empty delta")
    return Delta(blocks_of(rest)).apply(made.sections, declarations) if rest else made.sections, made.earlier
