#pragma once

#include <stele/schema.hpp>

#include <tuple>

namespace stele::detail {

using DeclarationRef = std::shared_ptr<const Declaration>;

/// The one order of types: by the bytes of their names, then by role.
inline bool comes_before(const Declaration& a, const Declaration& b) {
    return std::tie(a.name, a.role) < std::tie(b.name, b.role);
}

struct SchemaAccess {
    static std::span<const SchemaEntry> entries(const Schema& schema) { return schema.entries_; }
    /// Null when there is none.
    static const SchemaEntry* find(const Schema& schema, Role role, std::string_view name);
    /// Adds what `schema` lacks. After a failure it may hold some of that.
    static Result<void> merge(Schema& schema, const Schema& more);
    /// What a snapshot gets: no transient types, and no pointer to the game's code, so that it can
    /// outlive a shared library.
    static Schema unbound(Schema schema);
};

} // namespace stele::detail
