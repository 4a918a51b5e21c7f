// What SQLite says of a query, and what to do about it.
#pragma once

#include "sql/world_tables.hpp"

namespace stele::detail {

/// The table that the message misses, if it is one of these.
const WorldTable* missing_table(std::string_view message, const std::vector<WorldTable>& tables);

/// The message, with the name that was probably meant or those that there are. `named` are the
/// tables that the query is known to read.
std::string with_advice(std::string_view message, const std::vector<WorldTable>& tables,
                        const std::vector<const WorldTable*>& named);

} // namespace stele::detail
