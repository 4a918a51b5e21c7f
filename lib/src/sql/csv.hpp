// CSV as RFC 4180 has it, safe to open in a spreadsheet.
#pragma once

#include "sql/table.hpp"

namespace stele::detail {

/// A value as a table shows it: text without quotes, and numbers with all their digits.
std::string cell_text(const Value& value);

void append_csv_header(std::string& out, std::span<const SqlColumn> columns);
/// Null is an empty field, and empty text `""`.
void append_csv_row(std::string& out, std::span<const SqlColumn> columns, TableRow row);

} // namespace stele::detail
