"""A header's schema in its JSON form, and its fingerprint."""
from typing import Any

from header import READER, Header, Type
from sections import declaration_words, with_events
from wire import hash_bytes, hash_words, used

ROLES = ["components", "relations", "resources", "inputs", "readers"]
POLICIES = [None, "cascade", "ignore"]


def without_empty(**keys: Any) -> dict[str, Any]:
    return {key: value for key, value in keys.items() if value}


def describe_fields(of: Type) -> list[dict[str, Any]]:
    return [{"name": name, "type": describe_type(field)} for name, field in of.fields]


def describe_enum(of: Type) -> dict[str, Any]:
    width, count = of.element.kind, len(of.enumerators)
    numbers = [value % 2**64 if width == "u64" else value for _, value in of.enumerators]
    usual = next(f"u{bits}" for bits in (8, 16, 32) if count <= 2**bits)
    values = [one if abs(one) <= 2**53 else str(one) for one in numbers]
    return {"enum": [name for name, _ in of.enumerators],
            **without_empty(values=numbers != list(range(count)) and values, width=width != usual and width)}


def describe_type(of: Type) -> Any:
    if of.kind == "ref":
        used.add(f"reference to a {of.target.kind}")
        return {"ref": of.id}
    if of.kind == "enum":
        return describe_enum(of)
    if of.kind in ("struct", "variant"):
        described: dict[str, Any] = {of.kind: describe_fields(of)}
    elif of.kind == "map":
        key, value = describe_fields(of.element)
        described = {"map": value["type"], "key": key["type"]}
    elif of.elements:
        used.add(f"multi {of.multi}")
        described = {"list" if of.kind == "set" else of.kind: describe_type(of.element),
                     **without_empty(set=of.kind == "set", size=of.size, multi=[None, "set", "map"][of.multi])}
    else:
        return of.kind
    return {**without_empty(id=of.id), **described}


def describe_schema(header: Header) -> dict[str, Any]:
    schema = without_empty(version=header.version,
                           modules={name: {"version": version} for name, version in header.modules.items()})
    for one in header.declarations:
        schema.setdefault(ROLES[one.role], {})[one.name] = without_empty(
            relation=one.role == READER and one.relation, id=one.type.id, fields=describe_fields(one.type),
            exclusive=bool(one.flags & 1), ordered=bool(one.flags & 2), allow_self=bool(one.flags & 4),
            on_target_despawn=POLICIES[one.policy], aspect=one.aspect, module=one.module)
    return schema


def fingerprint(header: Header) -> int:
    def of_module(name: str) -> int:
        own = [with_events(one, header.declarations) for one in header.declarations if one.module == name]
        return hash_words([word for one in own for word in declaration_words(one)])
    modules = [word for name in sorted(header.modules) for word in (hash_bytes(name), of_module(name))]
    return hash_words([of_module(""), *modules])


def same_schema(one: Header, other: Header) -> bool:
    """Like the fingerprint, it ignores the marks of multisets and multimaps."""
    return (one.version, one.modules, fingerprint(one)) == (other.version, other.modules, fingerprint(other))
