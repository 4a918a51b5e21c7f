// The columns and rows of one component, relation or resource.
#pragma once

#include "sql/table.hpp"

#include <stele/snapshot.hpp>

namespace stele::detail {

inline constexpr std::array roles_with_tables{Role::component, Role::relation, Role::resource};

struct TypeColumn : SqlColumn {
    /// The kind of the field that the column holds, or of its value if the field is optional.
    /// Columns that stele adds, such as `entity`, have none.
    std::optional<TypeKind> field{};
};

/// Their names may not be distinct.
std::vector<TypeColumn> columns_of_type(const Declaration& type);

/// A component's rows come in the order of their entities, and a relation's in that of their
/// sources. `type` must be the snapshot's own declaration.
Result<void> each_row_of_type(const Snapshot& snapshot, const Declaration& type, TakeRow take);

} // namespace stele::detail
