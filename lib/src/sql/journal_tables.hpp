// The tables of a recording. Each column holds one type, as DuckDB and Spark require.
#pragma once

#include "sql/table.hpp"

#include <stele/sql.hpp>

namespace stele::detail {

/// The first is `changes`.
std::vector<SqlTable> journal_tables();

/// `table` is a position among the tables that are being exported.
using TakeJournalRow = FunctionRef<Result<void>(std::size_t table, TableRow)>;

/// Up to the first error, whether the journal's, which names it, or that of `take`. Returns how
/// many of the ticks have no stored world.
Result<std::uint64_t> each_journal_row(const Journal& journal, const ExportOptions& options,
                                       TakeJournalRow take);

/// What the column `recording` holds: `given`, or the journal's path if that is empty.
Value recording_name(const std::filesystem::path& journal, std::string_view given);

} // namespace stele::detail
