"""What a section's columns hold, and the world's hash. A column is a dict of lists of pages, by range."""
from collections.abc import Sequence
from typing import NamedTuple

from header import COMPONENT, KINDS, READER, REFERENCE, RELATION, Declaration, Type
from wire import hash_bytes, hash_words, used

FREE_SLOTS, TABLE, PAIRS, RESOURCE, UNREAD = range(5)
ENTITY = Type("entity")
ENDS = [("source", ENTITY), ("target", ENTITY)]
EVENTS = "added changed removed replaced source_despawned target_despawned".split()


class Page(NamedTuple):
    row_count: int
    row_size: int
    rows: bytes
    tails: bytes
    large: Sequence["Column"] = ()


Column = dict[int, list[Page]]


class Section(NamedTuple):
    kind: int
    types: list[Declaration]
    columns: list[Column]


def with_events(declared: Declaration, declarations: list[Declaration]) -> Declaration:
    """A reader's type is not stored: it follows from the relation."""
    if declared.role != READER:
        return declared
    payload = next(one.type for one in declarations if (one.role, one.name) == (RELATION, declared.relation))
    event = Type("enum", elements=[Type("u8")], enumerators=[(name, i) for i, name in enumerate(EVENTS)])
    value = [("value", Type("optional", elements=[payload]))] if payload.fields else []
    return declared._replace(type=Type("struct", ENDS + [("event", event)] + value))


def column_types(kind: int, types: list[Declaration]) -> list[Type]:
    if kind in (FREE_SLOTS, TABLE):
        return [ENTITY] + [one.type for one in types if one.role == COMPONENT and one.type.fields]
    own = types[0].type
    if kind == PAIRS:
        return [Type("struct", ENDS + [("previous", Type("u32"))] + ([("value", own)] if own.fields else []))]
    return [own]


def description(of: Type) -> list[int]:
    if of.kind == "ref":
        return [REFERENCE, of.id, 0]
    words = [KINDS.index(of.kind) + 256 * of.id, of.size, len(of.fields) + len(of.enumerators)]
    for name, value in of.enumerators:
        words += [hash_bytes(name), value]
    for name, field in of.fields:
        words += [hash_bytes(name)] + description(field)
    return words + (description(of.element) if of.elements else [])


def column_hash(column: Column) -> int:
    level = {index: hash_words([word for page in pages for word in page_words(page)]) for index, pages in column.items()}
    height = 0
    while any(level):
        height += 1
        used.add(f"tree of height {height}")
        branches: dict[int, list[int]] = {}
        for index in sorted(level):
            children = branches.setdefault(index // 32, [])
            if index % 32 > len(children):
                used.add("gap in a branch")
            children += [0] * (index % 32 - len(children)) + [level[index]]
        level = {index: hash_words(children, height) for index, children in branches.items()}
    return level[0]


def page_words(page: Page) -> list[int]:
    return [hash_bytes(page.rows + page.tails), page.row_count, page.row_size, len(page.large), *map(column_hash, page.large)]


def declaration_words(one: Declaration) -> list[int]:
    return [one.role, hash_bytes(one.name), hash_bytes(one.relation or one.aspect), one.flags, one.policy, *description(one.type)]


def shape_hash(section: Section) -> int:
    return hash_words([section.kind, *(word for one in section.types for word in declaration_words(one))])


def section_hash(section: Section) -> int:
    return hash_words([shape_hash(section), *map(column_hash, section.columns)])


def world_hash(sections: list[Section]) -> int:
    return hash_words([section_hash(section) for section in sections])
