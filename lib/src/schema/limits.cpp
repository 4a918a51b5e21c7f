#include "schema/limits.hpp"

#include "base/support.hpp"
#include "schema/recursion.hpp"
#include "schema/schema_access.hpp"
#include "schema/type_node.hpp"

#include <algorithm>

namespace stele::detail {

std::uint64_t described_bytes(const Type& type) {
    // A row can hold a part many times that the outline has once.
    if (type.is_recursive()) {
        return std::max(described_bytes(outline_of(type)),
                        node_of(type).row_parts * schema_part_bytes);
    }
    std::uint64_t bytes = schema_part_bytes;
    for (const Field& field : type.fields()) {
        bytes += field.name.size() + described_bytes(field.type);
    }
    for (const Enumerator& named : type.enumerators()) {
        bytes += named.name.size() + schema_part_bytes;
    }
    return bytes + (has_element(type.kind()) ? described_bytes(type.element()) : 0);
}

Error past_limit(std::string_view what, std::string_view name, std::uint64_t limit) {
    return {ErrorCode::limit, cat(what, ", but the limit ", name, " is ", limit)};
}

Result<void> check_file_size(std::uint64_t size, const Limits& limits) {
    if (size <= limits.max_file_bytes) return {};
    return past_limit(cat("the file has at least ", size, " bytes"), "max_file_bytes",
                      limits.max_file_bytes);
}

Result<void> check_tick_size(std::uint64_t size, const Limits& limits) {
    if (size <= limits.max_file_bytes) return {};
    return past_limit(cat("the tick has ", size, " bytes"), "max_file_bytes",
                      limits.max_file_bytes);
}

Result<void> check_entity_count(std::uint64_t count, const Limits& limits) {
    if (count <= limits.max_entities) return {};
    return past_limit(cat("the world has ", count, " entities"), "max_entities",
                      limits.max_entities);
}

Result<void> check_index(Entity entity, const Limits& limits) {
    if (entity.index() <= limits.max_index) return {};
    return past_limit(cat("the world uses slot ", entity.index()), "max_index", limits.max_index);
}

Result<void> check_type_count(std::uint64_t count, const Limits& limits) {
    if (count <= limits.max_types) return {};
    return past_limit(cat("the schema has ", count, " types and modules"), "max_types",
                      limits.max_types);
}

Error too_many_bytes(const Limits& limits) {
    return past_limit("the world needs more memory", "max_bytes", limits.max_bytes);
}

std::size_t value_depth_limit(const Limits& limits) {
    return Type::max_value_depth / Type::max_depth *
           static_cast<std::size_t>(std::min<std::uint64_t>(limits.max_depth, Type::max_depth));
}

std::string too_deep_for_any_limit() {
    return cat("nests more than ", Type::max_value_depth,
               " deep, which no max_depth allows; keep so long a chain in a list, or as entities");
}

Error schema_too_big(const Limits& limits) {
    return past_limit("the schema needs more memory", "max_schema_bytes", limits.max_schema_bytes);
}

Result<void> check_limits(const Schema& schema, const Limits& limits) {
    const std::span<const SchemaEntry> entries = SchemaAccess::entries(schema);
    STELE_TRY(check_type_count(entries.size() + schema.modules().size(), limits));
    std::uint64_t bytes = 0;
    for (const auto& [name, version] : schema.modules()) bytes += name.size();
    for (const SchemaEntry& entry : entries) {
        const Declaration& declared = *entry.declaration;
        const Type& type = declared.role == Role::reader ? Type() : declared.type;
        if (type.depth() > limits.max_depth) {
            return past_limit(cat(declared.name, " nests ", type.depth(), " deep"), "max_depth",
                              limits.max_depth);
        }
        bytes += declared.name.size() + declared.options.aspect.size() + declared.relation.size() +
                 declared.module.size() + described_bytes(type);
        if (bytes > limits.max_schema_bytes) break;
    }
    if (bytes > limits.max_schema_bytes) return schema_too_big(limits);
    return {};
}

} // namespace stele::detail
