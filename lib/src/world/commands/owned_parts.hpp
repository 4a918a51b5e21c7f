// The parts that templates and batches keep.
#pragma once

#include "world/storage/live_type.hpp"

namespace stele::detail {

/// Each is a `UsageError` when the value does not fit.
inline OwnedPart owned_value(TypeData& type, const Value& value, Entity target = {}) {
    (void)live(type).from_value(value, {});
    auto owner = std::make_shared<std::pair<Entity, Value>>(target, value);
    const Part part{&type, nullptr, live(type).is_relation() ? &owner->first : nullptr};
    const Value* owned = &owner->second;
    return {part, std::move(owner), owned};
}

inline OwnedPart owned_pair(TypeData& relation, Entity target,
                            const std::optional<Value>& payload) {
    live(relation).require_payload(payload.has_value(), "a pair", {});
    return owned_value(relation, payload.value_or(Value()), target);
}

/// The part for `count` entities. One that was given by name has its objects made in `made`.
inline Part ready_part(const OwnedPart& owned, std::size_t count, std::vector<ObjectArray>& made) {
    Part part = owned.part;
    const LiveType& type = live(*part.type);
    if (owned.value == nullptr || type.objects.size() == 0) return part;
    const bool shared = type.is_relation();
    part.object = made.emplace_back(type.from_value(*owned.value, {}, shared ? 1 : count)).data();
    part.stride = shared ? 0 : type.objects.size();
    return part;
}

} // namespace stele::detail
