#include "world/kept_parts.hpp"

#include "world/core.hpp"

namespace stele::detail {
namespace {

KeptPart kept_by_name(LiveType& type, Entity target, const Value& value) {
    (void)type.from_value(value, {});
    auto owner = std::make_shared<std::pair<Entity, Value>>(target, value);
    const Part part{&type, nullptr, type.is_relation() ? &owner->first : nullptr};
    const Value* kept = &owner->second;
    return {part, std::move(owner), kept};
}

} // namespace

KeptPart kept_value(Core& core, std::string_view component, const Value& value) {
    return kept_by_name(core.named(Role::component, component), {}, value);
}

KeptPart kept_pair(Core& core, std::string_view relation, Entity target,
                   const std::optional<Value>& payload) {
    LiveType& type = core.named(Role::relation, relation);
    type.require_payload(payload.has_value(), "a pair", {});
    return kept_by_name(type, target, payload.value_or(Value()));
}

Part ready_part(const KeptPart& kept, std::size_t count, std::vector<Objects>& made) {
    Part part = kept.part;
    const LiveType& type = live(*part.type);
    if (kept.value == nullptr || type.objects.size() == 0) return part;
    const bool shared = type.is_relation();
    part.object = made.emplace_back(type.from_value(*kept.value, {}, shared ? 1 : count)).data();
    part.stride = shared ? 0 : type.objects.size();
    return part;
}

} // namespace stele::detail
