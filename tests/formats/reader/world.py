"""Sections to entities, pairs and resources."""
from header import COMPONENT
from sections import FREE_SLOTS, PAIRS, RESOURCE, TABLE, column_types, world_hash
from values import read_column
from wire import require, used


def index_of(entity):
    return int(entity.split("v")[0])


class World:
    def __init__(self, header, sections, expected_hash):
        self.metadata, self.hash = header.metadata, world_hash(sections)
        require(self.hash == expected_hash, "the world's hash")
        order = [(kind, types[0].aspect if kind == TABLE and types else "", [(one.name, one.role) for one in types])
                 for kind, types, _ in sections]
        require(order == sorted(order), "the order of sections")
        self.entities, self.resources, self.unread, self.sources, self.tables, self.free_slots = {}, {}, {}, {}, [], []
        self.origins, self.header, self.sections = [], header, sections
        for kind, types, stored in sections:
            used.add(f"section {kind}")
            columns = [read_column(column, of, kind in (FREE_SLOTS, PAIRS))
                       for column, of in zip(stored, column_types(kind, types))]
            if kind == FREE_SLOTS:
                self.free_slots = columns[0]
            elif kind == TABLE:
                self.add_table(types, *columns)
            elif kind == PAIRS:
                self.add_pairs(types[0].name, columns[0])
            elif kind == RESOURCE:
                self.resources[types[0].name], = columns[0]
            else:
                self.unread[types[0].name] = columns[0]

    def add_table(self, types, ids, *columns):
        used.add("table without types" if not types else "aspect" if types[0].aspect else "main table")
        self.tables.append(ids)
        entities, columns = [self.entities.setdefault(one, {}) for one in ids], iter(columns)
        for component in (one for one in types if one.role == COMPONENT):
            for entity, value in zip(entities, next(columns) if component.type.fields else [{}] * len(ids), strict=True):
                entity.setdefault("components", {})[component.name] = value

    def add_pairs(self, relation, pairs):
        following = {}
        for pair in pairs:
            source, previous = pair.pop("source"), pair.pop("previous")
            self.entities[source].setdefault("relations", {}).setdefault(relation, []).append(pair)
            if previous == 0xFFFFFFFF:
                used.add("dead target")
            else:
                following.setdefault(pair["target"], {})[previous] = source
        for target, after in following.items():
            sources = self.sources[relation, target] = [after.pop(0)]
            while after:
                sources.append(after.pop(index_of(sources[-1])))
