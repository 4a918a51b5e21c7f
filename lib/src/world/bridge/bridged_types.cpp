#include "world/bridge/bridged_types.hpp"

#include "schema/suggest.hpp"

#include <algorithm>

namespace stele::detail {
namespace {

Schema checked_for_bridge(const Schema& schema) {
    or_misuse(check_history(schema));
    for (const SchemaEntry& entry : SchemaAccess::entries(schema)) {
        const Declaration& type = *entry.declaration;
        if (type.role == Role::input || type.transient) continue;
        if (type.role == Role::relation || type.role == Role::reader) {
            misuse(cat("a bridge cannot have the ", to_string(type.role), " ", type.name));
        }
        if (entry.storable == nullptr) {
            misuse(cat("a bridge needs a C++ type for the ", to_string(type.role), " ", type.name));
        }
        if (type.role == Role::component && type.name == stele::main_aspect) {
            misuse(cat("a bridge cannot have a component called ", type.name));
        }
    }
    return SchemaAccess::in_own_aspects(schema);
}

} // namespace

SectionRef section_in(const State& state, const Shape& shape) {
    const auto found = std::ranges::partition_point(
        state.sections, [&](const SectionRef& each) { return comes_before(*each->shape, shape); });
    return found != state.sections.end() && (*found)->shape->hash == shape.hash ? *found : nullptr;
}

BridgedTypes::BridgedTypes(const Schema& schema, Context context)
    : schemas(TypeSet::of(checked_for_bridge(schema))) {
    for (const SchemaEntry& entry : SchemaAccess::entries(*schemas.own)) {
        const Declaration& type = *entry.declaration;
        if (type.role == Role::input || type.transient) continue;
        const SectionKind kind =
            type.role == Role::component ? SectionKind::table : SectionKind::resource;
        Plan plan = Plan::of(entry.storable->binding());
        const bool plain = is_saved_from_bytes(plan);
        std::optional<ListedBytes> listed = ListedBytes::of(plan);
        all.push_back({{make_shape(kind, {entry.declaration})},
                       entry,
                       std::move(plan),
                       context,
                       plain,
                       std::move(listed)});
    }
}

BridgedType& BridgedTypes::find(Role role, const ColumnName& name) {
    const auto key_of = [](const BridgedType& type) {
        return std::pair(std::string_view(type.name()), type.entry.declaration->role);
    };
    const auto found = std::ranges::lower_bound(all, std::pair(name.name, role), {}, key_of);
    if (found == all.end() || key_of(*found) != std::pair(name.name, role)) {
        misuse(cat("the bridge has no ", to_string(role), " ", quote(name.name),
                   suggest(name.name, *schemas.described, role)));
    }
    if (name.storable != nullptr && name.storable != found->entry.storable &&
        !name.key.matches(found->entry.key)) {
        misuse(cat("the ", to_string(role), " ", name.name, " is declared with another C++ type"));
    }
    return *found;
}

void BridgedTypes::start_from(const State& state) {
    entities.previous = section_in(state, *entities.shape);
    for (BridgedType& type : all) type.previous = section_in(state, *type.shape);
}

} // namespace stele::detail
