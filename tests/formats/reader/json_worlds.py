"""Worlds as JSON, in the form in which stele writes them."""
from collections.abc import Iterator
from typing import Any

from state import State, generation_of, index_of
from wire import require


def struct_of(declared: dict[str, Any]) -> dict[str, Any]:
    return {"struct": declared.get("fields", []), "id": declared.get("id")}


def types_by_id(of: Any) -> dict[int, Any]:
    if not isinstance(of, (dict, list)):
        return {}
    inner = {key: one for part in (of.values() if isinstance(of, dict) else of) for key, one in types_by_id(part).items()}
    return {of["id"]: of, **inner} if isinstance(of, dict) and of.get("id") else inner


def handles_in(value: Any, of: Any, ids: dict[int, Any]) -> Iterator[str]:
    if value is None or isinstance(of, str) or "enum" in of:
        yield from [value] * (of == "entity" and value is not None)
    elif "ref" in of:
        yield from handles_in(value, ids[of["ref"]], ids)
    elif "struct" in of or "variant" in of:
        for one in (one for one in of.get("struct", of.get("variant")) if one["name"] in value):
            yield from handles_in(value[one["name"]], one["type"], ids)
    elif "optional" in of:
        held = of["optional"]
        wrapped = held == "entity" or isinstance(held, dict) and "optional" in ids.get(held.get("ref", 0), held)
        yield from handles_in(value[0] if wrapped else value, held, ids)
    elif "map" in of:
        for key, item in value:
            yield from (*handles_in(key, of["key"], ids), *handles_in(item, of["map"], ids))
    else:
        for item in value:
            yield from handles_in(item, of.get("list", of.get("array")), ids)


def mentioned_handles(state: State) -> Iterator[str]:
    def of_value(value: Any, role: str, name: str) -> Iterator[str]:
        of = struct_of(state.schema[role][name])
        return handles_in(value, of, types_by_id(of))
    for entity in state.entities.values():
        for name, value in entity.get("components", {}).items():
            yield from of_value(value, "components", name)
        for name, pairs in entity.get("relations", {}).items():
            for pair in pairs:
                yield from (pair["target"], *of_value(pair.get("value"), "relations", name))
    for name, value in state.resources.items():
        yield from of_value(value, "resources", name)
    for reader, events in state.unread.items():
        relation = state.schema["readers"][reader]["relation"]
        for event in events:
            yield from (event["source"], event["target"], *of_value(event.get("value"), "relations", relation))


def read_json_world(document: dict[str, Any]) -> State:
    require(document["format"] == "stele-world" and document["version"] in (1, 2), "not a world of a known version")
    layout, entities = document.get("layout", {}), document.get("entities", [])
    state = State(document.get("schema", {}), resources=document.get("resources", {}), unread=layout.get("unread", {}))
    state.entities = {one["id"]: {role: one[role] for role in ("components", "relations") if role in one} for one in entities}

    state.tables = state.ascending_tables()
    for table in layout.get("rows", []):
        state.tables[state.table_of(table["entities"][0], table.get("aspect", ""))] = table["entities"]

    state.sources = state.ascending_sources()
    for relation, targets in layout.get("sources", {}).items():
        state.sources.update({(relation, target): own for target, own in targets.items()})
    for one in entities:
        state.sources.update({(relation, one["id"]): own for relation, own in one.get("sources", {}).items()})

    in_use = set(map(index_of, state.entities))
    for handle in (one for one in mentioned_handles(state) if index_of(one) not in in_use):
        state.free_slots[index_of(handle)] = max(state.free_slots.get(index_of(handle), 0), generation_of(handle) + 1)
    for handle in layout.get("free_slots", []):
        state.set_free_slot(handle)
    return state
