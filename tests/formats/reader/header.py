"""The FlatBuffer of schema/header.fbs, and the types that it describes."""
import struct
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

KINDS = "bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 string entity enum list array optional struct variant map set".split()
CODES = dict(zip(KINDS, "?bhiqBHIQfd"))
COMPONENT, RELATION, INPUT, READER = 0, 1, 3, 4
REFERENCE = 255


@dataclass(eq=False)
class Type:
    """A reference has only an id, and stands for its target. The layout is worked out on demand, when all targets are known."""

    kind: str
    fields: Sequence[tuple[str, "Type"]] = ()
    # The element alone, or nothing for a kind that has none.
    elements: Sequence["Type"] = ()
    size: int = 0
    enumerators: Sequence[tuple[str, int]] = ()
    id: int = 0
    multi: int = 0
    ids: Mapping[int, "Type"] | None = None

    @property
    def element(self) -> "Type":
        return self.elements[0]

    @property
    def inner(self) -> list["Type"]:
        return [*(field for _, field in self.fields), *self.elements]

    @cached_property
    def recursive(self) -> bool:
        return self.kind == "ref" or any(one.recursive for one in self.inner)

    @property
    def target(self) -> "Type":
        return self if self.ids is None else self.ids[self.id]

    @cached_property
    def counted(self) -> bool:
        return (self.kind in ("string", "list", "set", "map") or self.kind == "optional" and self.recursive
                or self.kind == "array" and self.size * self.element.row > 4096)

    @cached_property
    def flat(self) -> bool:
        return not self.recursive and not self.counted and all(one.flat for one in self.inner)

    @cached_property
    def row(self) -> int:
        if self.kind == "ref":
            return self.target.row
        if self.counted:
            return 4
        if self.elements:
            return self.element.row * (self.size or 1) + (self.kind == "optional")
        if self.kind in ("struct", "variant"):
            rows = [field.row for _, field in self.fields]
            return 1 + max(rows) if self.kind == "variant" else sum(rows) or 1
        return 8 if self.kind == "entity" else struct.calcsize("<" + CODES[self.kind])


class Declaration(NamedTuple):
    role: int
    name: str
    type: Type
    aspect: str
    flags: int
    policy: int
    relation: str
    module: str


class Header(NamedTuple):
    declarations: list[Declaration]
    metadata: dict[str, bytes]
    hash: int
    entities: int
    # The checksum, stored size and raw size of each.
    blocks: list[tuple[int, ...]]
    origin_blocks: int
    version: int
    modules: dict[str, int]


class Table:
    """Fields go by their position in the .fbs file. One that is absent is zero or empty."""

    def __init__(self, data: bytes, pointer: int) -> None:
        self.data = data
        self.at = pointer + self.read("I", pointer)

    def read(self, code: str, at: int) -> int:
        return int(struct.unpack_from("<" + code, self.data, at)[0])

    def place(self, field: int) -> int:
        vtable = self.at - self.read("i", self.at)
        offset = self.read("H", vtable + 4 + 2 * field) if 4 + 2 * field < self.read("H", vtable) else 0
        return offset and self.at + offset

    def number(self, field: int, code: str) -> int:
        return self.place(field) and self.read(code, self.place(field))

    def vector(self, field: int, width: int) -> range:
        if not self.place(field):
            return range(0)
        start = self.place(field) + self.number(field, "I") + 4
        return range(start, start + width * self.read("I", start - 4), width)

    def blob(self, field: int) -> bytes:
        places = self.vector(field, 1)
        return self.data[places.start:places.stop]

    def text(self, field: int) -> str:
        return self.blob(field).decode()

    def tables(self, field: int) -> list["Table"]:
        return [Table(self.data, at) for at in self.vector(field, 4)]


def read_type(owner: Table, field: int, ids: dict[int, Type]) -> Type:
    table = Table(owner.data, owner.place(field))
    if table.number(0, "B") == REFERENCE:
        return Type("ref", id=table.number(5, "I"), ids=ids)
    made = Type(KINDS[table.number(0, "B")], [(one.text(0), read_type(one, 1, ids)) for one in table.tables(1)],
                [read_type(table, 2, ids)] if table.place(2) else [], table.number(3, "I"),
                [(one.text(0), one.number(1, "q")) for one in table.tables(4)], table.number(5, "I"),
                multi=table.number(6, "B"))
    ids[made.id] = made
    return made


def read_header(data: bytes) -> Header:
    root = Table(data, 0)
    declarations = [Declaration(one.number(0, "B"), one.text(1), read_type(one, 2, {}), one.text(3),
                                sum(one.number(4 + bit, "B") << bit for bit in range(3)), one.number(7, "B"), one.text(8),
                                one.text(9))
                    for one in root.tables(1)]
    return Header(declarations, {note.text(0): note.blob(1) for note in root.tables(2)}, root.number(3, "Q"),
                  root.number(4, "Q"), [struct.unpack_from("<3Q", data, at) for at in root.vector(5, 24)],
                  root.number(7, "I"), root.number(0, "I"), {one.text(0): one.number(1, "I") for one in root.tables(6)})
