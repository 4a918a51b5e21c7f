"""Packed deltas: predicted rows, and then an ordinary delta."""
import struct

from delta import Delta, blocks_of
from header import COMPONENT
from sections import Page, column_types, shape_hash
from wire import Stream, require, used

WIDTHS = [1, 2, 4, 8, 4, 8]
F32, F64 = 4, 5


def tame(bits, kind):
    fraction, bias, reach, code = (23, 127, 42, "<f") if kind == F32 else (52, 1023, 300, "<d")
    if abs((bits >> fraction & 2 * bias + 1) - bias) > reach:
        return 0.0
    return struct.unpack(code, bits.to_bytes(WIDTHS[kind], "little"))[0]


def bits_of(value, kind):
    """A double is so much finer that rounding a float's sum or product twice does no harm."""
    return int.from_bytes(struct.pack("<f" if kind == F32 else "<d", value), "little")


def rounded(value, kind):
    return struct.unpack("<f", struct.pack("<f", value))[0] if kind == F32 else value


def guess(last, operand, factor, kind):
    """The factor is None if the operand is the value before the last."""
    if kind < F32:
        return (last + (last - operand if factor is None else operand * factor)) % 256**WIDTHS[kind]
    start, operand = tame(last, kind), tame(operand, kind)
    step = rounded(start - operand if factor is None else operand * tame(factor, kind), kind)
    return bits_of(start + step, kind) if step else last


def to_grid(bits, kind, grid):
    steps = tame(bits, kind) * grid
    return int(steps + (0.5 if steps >= 0 else -0.5)) % 2**64 if abs(steps) < 2**50 else 0


def from_grid(steps, kind, grid):
    return bits_of(float(steps - 2**64 if steps >> 63 else steps) / grid, kind)


def numbers(rows, offset, kind):
    return [int.from_bytes(row[offset:offset + WIDTHS[kind]], "little") for row in rows]


def stored_types(section):
    return [None] + [one.name for one in section.types if one.role == COMPONENT and one.type.fields]


class Prediction:
    def __init__(self, script, bits, base, history):
        self.script, self.number, self.bits = script, script.number, int.from_bytes(bits, "little")
        self.base, self.history, self.earlier, self.joined = base, history, {}, {}
        self.sections = [section._replace(columns=[dict(column) for column in section.columns]) for section in base]
        self.size = position = 0
        while script.more():
            position += self.number()
            self.range(position, self.number())
        require(self.bits == 0, "bits left over")

    def places(self, position, index):
        """Where each row, or each byte of tails, was: a section, a range and a place in it, or None."""
        for _ in range(self.number()):
            count, form = divmod(self.number(), 4)
            source = (self.number(), self.number()) if form == 2 else (position, index)
            first = self.number() if form else 0
            used.add("new rows" if not form else "rows of its own section" if source[0] == position else "rows of another table")
            yield from ((*source, first + i) if form else None for i in range(count))

    def source_range(self, place, position, column):
        """Its rows, its tails, and its rows in the history; or None if the place has no such column."""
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

    def source(self, place, position, column):
        """A row's last value and the one before, or None if it had none."""
        found = self.source_range(place, position, column)
        return found and (found[0][place[2]], found[2][place[2]])

    def tails(self, position, index, column):
        found = ((place, self.source_range(place, position, column)) for place in self.places(position, index))
        return bytes(source[1][place[2]] if source else 0 for place, source in found)

    def range(self, position, index):
        section, places = self.base[position], list(self.places(position, index))
        counts, tails, sources, self.last, self.before, self.now = {}, {}, {}, {}, {}, {}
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

    def pages(self, rows, counts, tails, old):
        for nth, count in enumerate(counts):
            large = [one for page in old[nth:nth + 1 if nth + 1 < len(counts) else None] for one in page.large]
            used.update(["predicted rows with tails"] * bool(tails[nth]) + ["predicted range of several pages"] * bool(nth))
            self.size += count * len(rows[0]) + len(tails[nth]) + 1024
            yield Page(count, len(rows[0]), b"".join(rows[:count]), tails[nth], large)
            rows = rows[count:]

    def field(self):
        code, column, offset = self.number(), self.number(), self.number()
        kind, how, width = code % 8, code // 8 % 8, WIDTHS[code % 8]
        used.update([f"number kind {kind}", f"prediction {how}"] + [f"sum of kind {kind}"] * (how in (2, 3)))
        values, operands, factor = numbers(self.last[column], offset, kind), numbers(self.before[column], offset, kind), None
        if how > 1:
            operands = numbers((self.now if how % 2 else self.last)[self.number()], self.number(), kind)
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

    def long_number(self, stored_bits):
        self.bits, low = divmod(self.bits, 1 << stored_bits)
        return 1 << stored_bits | low

    def correct(self, values, width):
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


def apply_packed(data, base, declarations, history):
    """The sections, and the history for the next delta."""
    if not data.startswith(b"\1\1"):
        return Delta(blocks_of(data)).apply(base, declarations), {}
    data = Stream(data[2:])
    size, bits, script = data.number(), data.take(data.number()), data.take(data.number())
    made = Prediction(Delta(blocks_of(script)).directory, bits, base, history)
    require(made.size == size, "the size of predicted rows")
    rest = data.rest()
    used.add("predicted rows and blocks" if rest else "predicted rows alone" if script else "empty delta")
    return Delta(blocks_of(rest)).apply(made.sections, declarations) if rest else made.sections, made.earlier
