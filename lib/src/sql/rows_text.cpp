// The answer to a query as a table, JSON or CSV.
#include <stele/sql.hpp>

#include "sql/csv.hpp"
#include "sql/names.hpp"
#include "types/text.hpp"

#include <algorithm>

namespace stele {

using namespace detail;

namespace {

/// A longer value pushes the rest of its own line along, and does not widen every other.
constexpr std::size_t widest_column = 60;

std::size_t characters_in(std::string_view text) {
    return static_cast<std::size_t>(
        std::ranges::count_if(text, [](char byte) { return (byte & 0xC0) != 0x80; }));
}

std::string shown(const Value& value) {
    return value.is_null() ? "NULL" : printable(cell_text(value));
}

void require_even(const SqlRows& rows) {
    for (const std::vector<Value>& row : rows.rows) {
        if (row.size() != rows.columns.size()) misuse("a row needs one value for each column");
    }
}

} // namespace

std::string to_text(const SqlRows& rows) {
    require_even(rows);
    const std::size_t count = rows.columns.size();
    const std::vector<Value> header(rows.columns.begin(), rows.columns.end());
    std::vector<std::size_t> widths(count);
    std::vector<bool> has_text(count);
    const auto measure = [&](TableRow row) {
        for (std::size_t i = 0; i < count; ++i) {
            widths[i] = std::clamp(characters_in(shown(row[i])), widths[i], widest_column);
        }
    };
    measure(header);
    for (const std::vector<Value>& row : rows.rows) {
        measure(row);
        for (std::size_t i = 0; i < count; ++i) {
            if (row[i].kind() == Value::Kind::string) has_text[i] = true;
        }
    }

    std::string out;
    const auto line = [&](TableRow row) {
        for (std::size_t i = 0; i < count; ++i) {
            const std::string text = shown(row[i]);
            const std::size_t room = widths[i] - std::min(widths[i], characters_in(text));
            if (!has_text[i]) out.append(room, ' ');
            out += text;
            if (i + 1 < count) out.append(has_text[i] ? room + 2 : 2, ' ');
        }
        out += '\n';
    };
    std::vector<Value> rule;
    rule.reserve(count);
    for (const std::size_t width : widths) rule.emplace_back(std::string(width, '-'));
    line(header);
    line(rule);
    for (const std::vector<Value>& row : rows.rows) line(row);
    return out;
}

std::string to_json(const SqlRows& rows) {
    require_even(rows);
    std::vector<std::string> keys = rows.columns;
    std::vector<std::string*> names;
    for (std::string& key : keys) {
        if (!is_utf8(key)) key = printable(key);
        names.push_back(&key);
    }
    make_distinct(names);
    std::string out = "[";
    for (const std::vector<Value>& row : rows.rows) {
        out += &row == rows.rows.data() ? "\n  {" : ",\n  {";
        for (std::size_t i = 0; i < row.size(); ++i) {
            if (i != 0) out += ", ";
            append_quoted(out, keys[i]);
            out += ": ";
            append_json(out, row[i]);
        }
        out += '}';
    }
    out += rows.rows.empty() ? "]\n" : "\n]\n";
    return out;
}

std::string to_csv(const SqlRows& rows) {
    require_even(rows);
    std::vector<SqlColumn> columns;
    columns.reserve(rows.columns.size());
    for (const std::string& name : rows.columns) columns.push_back({name});
    std::string out;
    append_csv_header(out, columns);
    for (const std::vector<Value>& row : rows.rows) append_csv_row(out, columns, row);
    return out;
}

} // namespace stele
