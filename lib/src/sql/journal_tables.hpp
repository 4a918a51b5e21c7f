// The tables of a recording. Each column holds one type, as DuckDB and Spark require.
#pragma once

#include "sql/table.hpp"

#include <stele/sql.hpp>

namespace stele::detail {

/// A position among `journal_tables`.
enum class JournalTable : std::uint8_t { changes, ticks, marks, inputs, metadata };

std::vector<SqlTable> journal_tables();

/// Up to the first error, whether the journal's, which names it, or that of `take`. Returns how
/// many of the ticks have no stored world.
Result<std::uint64_t> each_journal_row(const Journal& journal, const ExportOptions& options,
                                       FunctionRef<Result<void>(JournalTable, TableRow)> take);

} // namespace stele::detail
