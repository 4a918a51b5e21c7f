"""The FlatBuffer of schema/header.fbs, and the types that it describes."""
import struct
from collections import namedtuple
from functools import cached_property

KINDS = "bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 string entity enum list array optional struct variant map set".split()
CODES = dict(zip(KINDS, "?bhiqBHIQfd"))
COMPONENT, READER = 0, 4
REFERENCE = 255

Header = namedtuple("Header", "declarations metadata hash entities blocks origin_blocks version modules")
Declaration = namedtuple("Declaration", "role name type aspect flags policy relation module")


class Type:
    """A reference has only an id, and stands for its target. The layout is worked out on demand, when all targets are known."""

    def __init__(self, kind, fields=(), element=None, size=0, enumerators=(), id=0, ids=None, multi=0):
        self.kind, self.fields, self.element, self.size, self.enumerators = kind, fields, element, size, enumerators
        self.id, self.ids, self.multi = id, ids, multi
        self.inner = [field for _, field in fields] + ([element] if element else [])
        self.recursive = kind == "ref" or any(one.recursive for one in self.inner)

    @property
    def target(self):
        return self.ids[self.id] if self.kind == "ref" else self

    @cached_property
    def counted(self):
        return (self.kind in ("string", "list", "set", "map") or self.kind == "optional" and self.recursive
                or self.kind == "array" and self.size * self.element.row > 4096)

    @cached_property
    def flat(self):
        return not self.recursive and not self.counted and all(one.flat for one in self.inner)

    @cached_property
    def row(self):
        if self.kind == "ref":
            return self.target.row
        if self.counted:
            return 4
        if self.element:
            return self.element.row * (self.size or 1) + (self.kind == "optional")
        if self.kind in ("struct", "variant"):
            rows = [field.row for _, field in self.fields]
            return 1 + max(rows) if self.kind == "variant" else sum(rows) or 1
        return 8 if self.kind == "entity" else struct.calcsize("<" + CODES[self.kind])


class Table:
    """Fields go by their position in the .fbs file. One that is absent is zero or empty."""

    def __init__(self, data, pointer):
        self.data = data
        self.at = pointer + self.read("I", pointer)

    def read(self, code, at):
        return struct.unpack_from("<" + code, self.data, at)[0]

    def place(self, field):
        vtable = self.at - self.read("i", self.at)
        offset = self.read("H", vtable + 4 + 2 * field) if 4 + 2 * field < self.read("H", vtable) else 0
        return offset and self.at + offset

    def number(self, field, code):
        return self.place(field) and self.read(code, self.place(field))

    def vector(self, field, width):
        if not self.place(field):
            return range(0)
        start = self.place(field) + self.number(field, "I") + 4
        return range(start, start + width * self.read("I", start - 4), width)

    def bytes(self, field):
        places = self.vector(field, 1)
        return self.data[places.start:places.stop]

    def text(self, field):
        return self.bytes(field).decode()

    def tables(self, field):
        return [Table(self.data, at) for at in self.vector(field, 4)]


def read_type(owner, field, ids):
    if not owner.place(field):
        return None
    table = Table(owner.data, owner.place(field))
    if table.number(0, "B") == REFERENCE:
        return Type("ref", id=table.number(5, "I"), ids=ids)
    made = Type(KINDS[table.number(0, "B")], [(one.text(0), read_type(one, 1, ids)) for one in table.tables(1)],
                read_type(table, 2, ids), table.number(3, "I"),
                [(one.text(0), one.number(1, "q")) for one in table.tables(4)], table.number(5, "I"),
                multi=table.number(6, "B"))
    ids[made.id] = made
    return made


def read_header(data):
    root = Table(data, 0)
    declarations = [Declaration(one.number(0, "B"), one.text(1), read_type(one, 2, {}), one.text(3),
                                sum(one.number(4 + bit, "B") << bit for bit in range(3)), one.number(7, "B"), one.text(8),
                                one.text(9))
                    for one in root.tables(1)]
    return Header(declarations, {note.text(0): note.bytes(1) for note in root.tables(2)}, root.number(3, "Q"),
                  root.number(4, "Q"), [struct.unpack_from("<3Q", data, at) for at in root.vector(5, 24)],
                  root.number(7, "I"), root.number(0, "I"), {one.text(0): one.number(1, "I") for one in root.tables(6)})
