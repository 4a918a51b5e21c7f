// A missing field is zero, so under a schema with wide rows two bytes of text can stand for
// megabytes. Such a world is weighed before any of it is made.
#include "format/json/read.hpp"
#include "schema/recursion.hpp"
#include "schema/schema_access.hpp"
#include "snapshot/validate/room.hpp"

#include <algorithm>

namespace stele::detail {
namespace {

/// With no wider row, the text is a fair measure of the world.
constexpr std::size_t wide_row = 256;

std::size_t widest_row(const Type& type) {
    std::size_t widest = 0;
    each_type(type, [&](const Type& part) { widest = std::max(widest, row_size(part)); });
    return widest;
}

/// An object whose keys are the names of types. What is not a value of its type is left for the
/// reader to refuse.
Result<void> weigh(const std::optional<Json>& section, Role role, const Schema& schema,
                   Room& room) {
    if (!section) return {};
    const bool single = role == Role::component || role == Role::resource;
    for (const Json::Member& member : section->members()) {
        const Declaration* declared = schema.find(role, member.key.text());
        if (declared == nullptr) continue;
        for (const Json item : single ? std::vector{member.value} : member.value.items()) {
            const std::optional<Json> json = role == Role::relation ? item.find("value") : item;
            const Result<Value> value =
                json && !is_flat(declared->type) ? read_untyped(*json) : Value();
            if (value) STELE_TRY(room.take(declared->type, *value));
        }
    }
    return {};
}

} // namespace

Result<void> check_json_weight(Json root, std::string_view source, const Schema& schema,
                               const Limits& limits) {
    std::size_t widest = 0;
    for (const SchemaEntry& entry : SchemaAccess::entries(schema)) {
        const Declaration& declared = *entry.declaration;
        if (declared.role < Role::input) widest = std::max(widest, widest_row(declared.type));
    }
    if (widest <= wide_row || source.size() <= limits.max_bytes / widest) return {};

    Room room(limits);
    STELE_TRY(weigh(root.find("resources"), Role::resource, schema, room));
    if (const std::optional<Json> layout = root.find("layout")) {
        STELE_TRY(weigh(layout->find("unread"), Role::reader, schema, room));
    }
    STELE_LET(const auto entities, root.list("entities"));
    JsonTree tree(source);
    for (const Json postponed : entities) {
        STELE_LET(const Json entity, tree.resume(postponed));
        STELE_TRY(weigh(entity.find("components"), Role::component, schema, room));
        STELE_TRY(weigh(entity.find("relations"), Role::relation, schema, room));
    }
    return {};
}

} // namespace stele::detail
