#include "snapshot/edit/renumber.hpp"

#include <set>

namespace stele::detail {
namespace {

struct Remapping {
    FunctionRef<Entity(Entity)> follow;
    SameKeys same_keys;
};

/// Returns whether a handle became null.
bool remap(const Type& type, Value& value, const Remapping& map);

void remap_keyed(const Type& type, Value& value, const Remapping& map) {
    const bool is_map = type.kind() == TypeKind::map;
    const bool joins = !is_map || map.same_keys == SameKeys::keep_first;
    std::set<std::string> keys;
    std::vector<Value> kept;
    for (Value& entry : value.edit_items()) {
        Value& key = is_map ? entry[0] : entry;
        if (holds_entities(key_of(type)) &&
            (remap(key_of(type), key, map) || (joins && !keys.insert(to_json(key)).second))) {
            continue;
        }
        if (is_map) remap(type.element().fields()[1].type, entry[1], map);
        kept.push_back(std::move(entry));
    }
    value = Value::list(std::move(kept));
}

bool remap(const Type& type, Value& value, const Remapping& map) {
    if (!holds_entities(type) || value.is_null()) return false;
    bool cleared = false;
    switch (type.kind()) {
    case TypeKind::entity:
        if (!value.as_entity()) return false;
        value = map.follow(value.as_entity());
        return !value.as_entity();
    case TypeKind::optional:
        return remap(type.element(), can_be_null(type.element()) ? value[0] : value, map);
    case TypeKind::structure:
    case TypeKind::variant:
        for (Value::Member& member : value.edit_members()) {
            cleared = remap(type.field(member.name)->type, member.value, map) || cleared;
        }
        return cleared;
    case TypeKind::map:
    case TypeKind::set: remap_keyed(type, value, map); return false;
    default:
        ListBuilder items(type.element());
        for (Value item : ListView(value)) {
            cleared = remap(type.element(), item, map) || cleared;
            items.push(std::move(item));
        }
        value = items.finish();
        return cleared;
    }
}

} // namespace

Value remapped(const Type& type, Value value, FunctionRef<Entity(Entity)> map, SameKeys same_keys) {
    remap(type, value, {map, same_keys});
    return value;
}

} // namespace stele::detail
