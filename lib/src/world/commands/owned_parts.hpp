// The parts that templates and batches keep.
#pragma once

#include "world/commands/kept_parts.hpp"

namespace stele::detail {

/// Each is a `UsageError` when the value does not fit.
inline OwnedPart owned_value(TypeData& type, const Value& value, Entity target = {}) {
    (void)live(type).from_value(value, {});
    auto kept = std::make_shared<KeptPart>(KeptPart{&live(type), target, value});
    const Part part{&type, nullptr, live(type).is_relation() ? &kept->target : nullptr};
    return {part, std::move(kept)};
}

inline OwnedPart owned_pair(TypeData& relation, Entity target,
                            const std::optional<Value>& payload) {
    live(relation).require_payload(payload.has_value(), "a pair", {});
    return owned_value(relation, payload.value_or(Value()), target);
}

/// The part for `count` entities. One that has no object has its objects made in `made`.
inline Part ready_part(const OwnedPart& owned, std::size_t count, std::vector<ObjectArray>& made) {
    Part part = owned.part;
    const LiveType& type = live(*part.type);
    const KeptPart& kept = *owned.kept;
    type.require_declared();
    if (kept.object != nullptr) return part;
    if (!kept.value || (kept.declared != nullptr && kept.declared->type != type.declared->type)) {
        misuse(cat("this template or batch was given its ", type.name(),
                   " before a reload, and cannot keep it; give it again"));
    }
    part = {part.type, nullptr, part.target};
    if (type.objects.size() == 0) return part;
    const bool shared = type.is_relation();
    part.object = made.emplace_back(type.from_value(*kept.value, {}, shared ? 1 : count)).data();
    part.stride = shared ? 0 : type.objects.size();
    return part;
}

} // namespace stele::detail
