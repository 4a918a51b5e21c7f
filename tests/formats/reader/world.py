"""Sections to entities, pairs and resources."""
from typing import Any

from header import COMPONENT, RELATION, Declaration, Header
from schemas import describe_schema
from sections import FREE_SLOTS, PAIRS, RESOURCE, TABLE, Section, column_types, world_hash
from state import State, in_order
from values import read_column
from wire import require, used


class World:
    def __init__(self, header: Header, sections: list[Section], expected_hash: int) -> None:
        self.metadata, self.hash = header.metadata, world_hash(sections)
        require(self.hash == expected_hash, "the world's hash")
        order = [(kind, types[0].aspect if kind == TABLE and types else "", [(one.name, one.role) for one in types])
                 for kind, types, _ in sections]
        require(order == sorted(order), "the order of sections")
        self.header, self.sections, self.state = header, sections, State(describe_schema(header))
        self.origins: list[str] = []
        for kind, types, stored in sections:
            used.add(f"section {kind}")
            columns = [read_column(column, of, kind in (FREE_SLOTS, PAIRS))
                       for column, of in zip(stored, column_types(kind, types))]
            if kind == FREE_SLOTS:
                for handle in columns[0]:
                    self.state.set_free_slot(handle)
            elif kind == TABLE:
                self.add_table(types, columns[0], columns[1:])
            elif kind == PAIRS:
                self.add_pairs(types[0].name, columns[0])
            elif kind == RESOURCE:
                self.state.resources[types[0].name], = columns[0]
            else:
                self.state.unread[types[0].name] = columns[0]

    def add_table(self, types: list[Declaration], ids: list[str], columns: list[list[Any]]) -> None:
        used.add("table without types" if not types else "aspect" if types[0].aspect else "main table")
        components, relations = (tuple(one.name for one in types if one.role == role) for role in (COMPONENT, RELATION))
        self.state.tables[types[0].aspect if types else "", components, relations] = ids
        entities = [self.state.entities.setdefault(one, {}) for one in ids]
        for component in (one for one in types if one.role == COMPONENT):
            for entity, value in zip(entities, columns.pop(0) if component.type.fields else [{}] * len(ids), strict=True):
                entity.setdefault("components", {})[component.name] = value

    def add_pairs(self, relation: str, pairs: list[dict[str, Any]]) -> None:
        by_target: dict[str, dict[str, int]] = {}
        for pair in pairs:
            source, previous = pair.pop("source"), pair.pop("previous")
            self.state.entities[source].setdefault("relations", {}).setdefault(relation, []).append(pair)
            if previous == 0xFFFFFFFF:
                used.add("dead target")
            else:
                by_target.setdefault(pair["target"], {})[source] = previous
        self.state.sources.update({(relation, target): in_order(previous) for target, previous in by_target.items()})
