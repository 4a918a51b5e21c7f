"""Diffs as JSON: from one state to the next. Of changes to a type, it knows only those that add the type."""
import copy
import json
import re
from typing import Any

from json_worlds import struct_of
from state import State, generation_of, in_order, index_of
from wire import require, used

Change = dict[str, Any]


def zero_of(of: Any) -> Any:
    """For a struct of numbers, strings and such structs."""
    if isinstance(of, dict):
        return {one["name"]: zero_of(one["type"]) for one in of["struct"]}
    return {"string": "", "bool": False, "entity": None}.get(of, 0)


def steps_of(path: str) -> list[Any]:
    steps = re.findall(r'\.?([^.\[\]"]+)|\[("(?:[^"\\]|\\.)*"|[^\]]*)\]', path)
    return [name or json.loads(key) for name, key in steps]


def set_field(value: Any, of: Any, steps: list[Any], change: Change) -> Any:
    if not steps:
        require(value == change.get("old"), "a change's old value")
        return change.get("new")
    step, rest = steps[0], steps[1:]
    if "map" in of:
        entries = dict(value)
        entries[step] = set_field(entries.get(step), of["map"], rest, change)
        return sorted([key, item] for key, item in entries.items() if key != step or rest or "new" in change)
    fields = {one["name"]: one["type"] for one in of.get("struct", of.get("variant", []))}
    value[step] = set_field(value[step], fields[step] if fields else of.get("list", of.get("array")), rest, change)
    return value


def change_schema(state: State, change: Change) -> None:
    what = change["what"]
    if what == "version":
        state.schema["version"] = change["new"]
        return
    require("old" not in change and what != "value", "a change to a type")
    state.schema.setdefault(what + "s", {})[change["name"]] = {"version": change["new"]} if what == "module" else change["new"]
    if what == "resource":
        state.resources[change["name"]] = zero_of(struct_of(change["new"]))


def change_value(state: State, change: Change) -> None:
    role = next(role for role in ("component", "relation", "resource") if role in change)
    name = change[role]
    value = state.resources[name] if role == "resource" else state.entities[change["entity"]][role + "s"][name]
    if role == "relation":
        value = next(pair["value"] for pair in value if pair["target"] == change["target"])
    set_field(value, struct_of(state.schema[role + "s"][name]), steps_of(change["field"]), change)


def change_entity(state: State, change: Change) -> None:
    entity, op = state.entities.setdefault(change["entity"], {}), change["op"]
    components, relations = entity.setdefault("components", {}), entity.setdefault("relations", {})
    pairs = {pair["target"]: pair for pair in relations.pop(change.get("relation", ""), [])}
    if op == "add":
        components[change["component"]] = change["new"]
    elif op == "remove":
        require(components.pop(change["component"]) == change["old"], "a removed value")
    elif op == "link":
        pairs[change["target"]] = {"target": change["target"], **({"value": change["new"]} if "new" in change else {})}
    elif op == "unlink":
        require(pairs.pop(change["target"]).get("value") == change.get("old"), "a removed payload")
    if pairs:
        relations[change["relation"]] = list(pairs.values())
    state.entities[change["entity"]] = {role: own for role, own in entity.items() if own}


def imply_layout(state: State, before: State) -> None:
    """The layout that a diff leaves out."""
    for entity in before.entities.keys() - state.entities.keys():
        state.free_slots[index_of(entity)] = generation_of(entity) + 1
    for entity in state.entities:
        state.free_slots.pop(index_of(entity), None)
    state.tables = {key: before.tables[key] if set(ids) == set(before.tables.get(key, [])) else ids
                    for key, ids in state.ascending_tables().items()}
    state.sources = {key: list(dict.fromkeys([*(one for one in before.sources.get(key, []) if one in ids), *ids]))
                     for key, ids in state.ascending_sources().items()}


def change_layout(state: State, before: State, change: Change) -> None:
    what, old, new = change.get("what", change.get("side")), change["old"], change["new"]
    if what == "rows":
        table = new.get("aspect", ""), tuple(new["components"]), tuple(new["relations"])
        rows = dict(enumerate(before.tables.get(table, []))) | dict(new["rows"])
        if table in state.tables:
            state.tables[table] = [rows[row] for row in range(len(state.tables[table]))]
    elif what == "free_slot" and new:
        state.set_free_slot(new)
    elif what == "targets":
        state.entities[change["entity"]]["relations"][change["relation"]].sort(key=lambda pair: new.index(pair["target"]))
    elif what == "sources" and change["op"] == "order":
        state.sources[change["relation"], change["entity"]] = new
    elif what == "sources":
        sources = before.sources.get((change["relation"], change["entity"]), [])
        unmoved = {one: previous for one, previous in zip(sources, [0, *map(index_of, sources)]) if [one, previous] not in old}
        if previous := unmoved | dict(new):
            state.sources[change["relation"], change["entity"]] = in_order(previous)
    elif what == "unread":
        used.update(["oldest events"] * ("oldest" in old or "oldest" in new))
        shared = state.unread.pop(change["reader"], [])[len(old.get("oldest", [])):old["from"]]
        if events := new.get("oldest", []) + shared + new["events"]:
            state.unread[change["reader"]] = events
    elif what == "resource":
        state.resources[change["resource"]].update(new)


def apply_diff(before: State, document: dict[str, Any]) -> State:
    require(document["format"] == "stele-diff" and document["version"] in (1, 2), "not a diff of a known version")
    state, changes = copy.deepcopy(before), document["changes"]
    for change in changes:
        used.add(f"layout of {change['what']}" if change["op"] == "layout" else f"op {change['op']}")
        if change["op"] == "schema":
            change_schema(state, change)
        elif change["op"] == "set":
            change_value(state, change)
        elif change["op"] in ("spawn", "add", "remove", "link", "unlink"):
            change_entity(state, change)
    for change in (one for one in changes if one["op"] == "despawn"):
        require(not state.entities.pop(change["entity"]), "what a despawned entity had")
    imply_layout(state, before)
    for change in (one for one in changes if one["op"] in ("order", "layout")):
        change_layout(state, before, change)
    return state
