"""What a world holds, whichever form it was read from. Ids, types and values are as JSON has them."""
from dataclasses import dataclass, field
from typing import Any

# A table's aspect, components and relations.
TableKey = tuple[str, tuple[str, ...], tuple[str, ...]]


def index_of(entity: str) -> int:
    return int(entity.split("v")[0])


def generation_of(entity: str) -> int:
    return int(entity.split("v")[1])


def in_order(previous: dict[str, int]) -> list[str]:
    """A target's sources, from the index of the source before each."""
    after = {index: source for source, index in previous.items()}
    sources = [after.pop(0)]
    while after:
        sources.append(after.pop(index_of(sources[-1])))
    return sources


@dataclass
class State:
    schema: dict[str, Any]
    # By id, the "components" and "relations" of each. Neither is ever empty.
    entities: dict[str, dict[str, dict[str, Any]]] = field(default_factory=dict)
    resources: dict[str, Any] = field(default_factory=dict)
    unread: dict[str, list[Any]] = field(default_factory=dict)
    # By relation and living target.
    sources: dict[tuple[str, str], list[str]] = field(default_factory=dict)
    tables: dict[TableKey, list[str]] = field(default_factory=dict)
    # By slot, the next generation, unless that is 0.
    free_slots: dict[int, int] = field(default_factory=dict)

    def table_of(self, entity: str, aspect: str) -> TableKey:
        def names(role: str) -> tuple[str, ...]:
            own = self.entities[entity].get(role, {})
            return tuple(sorted(name for name in own if self.schema[role][name].get("aspect", "") == aspect))
        return aspect, names("components"), names("relations")

    def ascending_tables(self) -> dict[TableKey, list[str]]:
        tables: dict[TableKey, list[str]] = {}
        for entity in sorted(self.entities, key=index_of):
            aspects = {self.schema[role][name].get("aspect", "") for role, own in self.entities[entity].items() for name in own}
            for aspect in {"", *aspects}:
                tables.setdefault(self.table_of(entity, aspect), []).append(entity)
        return tables

    def ascending_sources(self) -> dict[tuple[str, str], list[str]]:
        sources: dict[tuple[str, str], list[str]] = {}
        for source in sorted(self.entities, key=index_of):
            for relation, pairs in self.entities[source].get("relations", {}).items():
                for pair in (pair for pair in pairs if pair["target"] in self.entities):
                    sources.setdefault((relation, pair["target"]), []).append(source)
        return sources

    def set_free_slot(self, handle: str) -> None:
        self.free_slots[index_of(handle)] = generation_of(handle)
        if not generation_of(handle):
            del self.free_slots[index_of(handle)]
