#include "sql/csv.hpp"

#include <stele/text.hpp>

#include <algorithm>
#include <array>
#include <cmath>

namespace stele::detail {
namespace {

bool reads_as_formula(std::string_view text) {
    if (text.starts_with('\t') || text.starts_with('\r') || text.starts_with('\n')) return true;
    // Some spreadsheets trim spaces first, and some take the full-width signs too.
    constexpr std::array<std::string_view, 8> signs{
        "=", "+", "-", "@", "\xEF\xBC\x9D", "\xEF\xBC\x8B", "\xEF\xBC\x8D", "\xEF\xBC\xA0"};
    text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
    return std::ranges::any_of(signs,
                               [&](std::string_view sign) { return text.starts_with(sign); });
}

void append_field(std::string& out, const Value& value, SqlColumn::Holds holds) {
    const Value::Kind kind = value.kind();
    if (value.is_null() || (kind == Value::Kind::entity && !value.as_entity())) return;
    std::string text = cell_text(value);
    if (!is_plain_text(text)) text = printable(text);
    // The only JSON that starts with a sign is a number.
    const bool harmless = holds == SqlColumn::Holds::json || kind == Value::Kind::integer ||
                          (kind == Value::Kind::f64 && std::isfinite(value.as_double()));
    if (!harmless && reads_as_formula(text)) text.insert(0, 1, '\'');
    // Semicolons and tabs too, at which some spreadsheets would start a new cell.
    if (!text.empty() && text.find_first_of(",\"\r\n;\t") == std::string::npos) {
        out += text;
        return;
    }
    out += '"';
    for (const char letter : text) out.append(letter == '"' ? 2 : 1, letter);
    out += '"';
}

} // namespace

std::string cell_text(const Value& value) {
    const Value::Kind kind = value.kind();
    if (kind == Value::Kind::string || kind == Value::Kind::name) return value.as_string();
    return to_string(value);
}

void append_csv_header(std::string& out, std::span<const SqlColumn> columns) {
    for (const SqlColumn& column : columns) {
        if (&column != columns.data()) out += ',';
        append_field(out, column.name, SqlColumn::Holds::text);
    }
    out += "\r\n";
}

void append_csv_row(std::string& out, std::span<const SqlColumn> columns, TableRow row) {
    for (std::size_t i = 0; i < row.size(); ++i) {
        if (i != 0) out += ',';
        append_field(out, row[i], columns[i].holds);
    }
    // Readers pass over an empty line, and would lose the row.
    if (row.size() == 1 && row[0].is_null()) out += "\"\"";
    out += "\r\n";
}

} // namespace stele::detail
