// The tables of a world. Listing them reads only its schema.
#pragma once

#include "sql/table.hpp"

#include <stele/snapshot.hpp>

namespace stele::detail {

struct WorldTable : SqlTable {
    /// Null for a table that every world has.
    const Declaration* type = nullptr;
    /// The name of an index for each of the first columns, which hold ids.
    std::vector<std::string> indexes{};
    std::function<Result<void>(TakeRow)> each_row{};

    /// Empty. It reads the rows if it has to know whether their numbers fit.
    Result<void> create(Database& database, std::string_view collation = {}) const;
    /// Returns the number of rows. It calls `report` every so many of them.
    Result<std::uint64_t> fill(Database& database, const std::function<void()>& report = {}) const;
    Result<void> index(Database& database) const;
};

/// The snapshot must outlive them.
std::vector<WorldTable> tables_of(const Snapshot& snapshot);

/// The functions that a query can use as tables, and then null. No table has one of their names.
inline constexpr std::array<const char*, 5> table_functions{"json_each", "json_tree", "jsonb_each",
                                                            "jsonb_tree", nullptr};

// advice.cpp: what SQLite says of a query, and what to do about it.

/// The table that the message misses, if it is one of `tables` and not among the `named`.
const WorldTable* missing_table(std::string_view message, const std::vector<WorldTable>& tables,
                                const std::vector<const WorldTable*>& named);

/// The message, with the name that was probably meant or those that there are. `named` are the
/// tables that the query is known to read.
std::string with_advice(std::string_view message, const std::vector<WorldTable>& tables,
                        const std::vector<const WorldTable*>& named);

} // namespace stele::detail
