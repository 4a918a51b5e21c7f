// Rows as text: a table, JSON, JSON Lines or CSV.
#include <stele/sql.hpp>

#include "base/text.hpp"
#include "schema/value_text.hpp"
#include "sql/table.hpp"

#include <stele/text.hpp>

#include <algorithm>
#include <array>
#include <cmath>

namespace stele {

using namespace detail;

namespace {

/// A longer value pushes the rest of its own line along, and does not widen every other.
constexpr std::size_t widest_column = 60;

/// A value as a table shows it: text without quotes, and numbers with all their digits.
std::string cell_text(const Value& value) {
    const Value::Kind kind = value.kind();
    if (kind == Value::Kind::string || kind == Value::Kind::name) return value.as_string();
    return to_string(value);
}

std::string shown(const Value& value) {
    return value.is_null() ? "NULL" : printable(cell_text(value));
}

void require_even(const SqlRows& rows) {
    for (const std::vector<Value>& row : rows.rows) {
        if (row.size() != rows.columns.size()) misuse("a row needs one value for each column");
    }
}

bool reads_as_formula(std::string_view text) {
    if (text.starts_with('\t') || text.starts_with('\r') || text.starts_with('\n')) return true;
    // Some spreadsheets trim spaces first, and some take the full-width signs too.
    constexpr std::array<std::string_view, 8> signs{
        "=", "+", "-", "@", "\xEF\xBC\x9D", "\xEF\xBC\x8B", "\xEF\xBC\x8D", "\xEF\xBC\xA0"};
    text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
    return std::ranges::any_of(signs,
                               [&](std::string_view sign) { return text.starts_with(sign); });
}

/// How DuckDB and Spark both read these in one format.
struct NonFinite {
    std::string_view nan;
    std::string_view positive;
    std::string_view negative;
};

/// A finite number gets a fraction or an exponent, so that no reader takes it for an integer.
void append_real(std::string& out, const Value& number, const NonFinite& words) {
    const double real = number.as_double();
    if (!std::isfinite(real)) {
        out += std::isnan(real) ? words.nan : real > 0 ? words.positive : words.negative;
        return;
    }
    const std::size_t start = out.size();
    append_json(out, number);
    if (out.find_first_of(".e", start) == std::string::npos) out += ".0";
}

bool is_missing(const Value& value) {
    return value.is_null() || (value.kind() == Value::Kind::entity && !value.as_entity());
}

void append_field(std::string& out, const Value& value, SqlColumn::Holds holds) {
    const Value::Kind kind = value.kind();
    if (is_missing(value)) return;
    if (holds == SqlColumn::Holds::real) return append_real(out, value, {"NaN", "Inf", "-Inf"});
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

void detail::append_csv_header(std::string& out, std::span<const SqlColumn> columns) {
    for (const SqlColumn& column : columns) {
        if (&column != columns.data()) out += ',';
        append_field(out, column.name, SqlColumn::Holds::text);
    }
    out += "\r\n";
}

void detail::append_csv_row(std::string& out, std::span<const SqlColumn> columns, TableRow row) {
    for (std::size_t i = 0; i < row.size(); ++i) {
        if (i != 0) out += ',';
        append_field(out, row[i], columns[i].holds);
    }
    // Readers pass over an empty line, and would lose the row.
    if (row.size() == 1 && row[0].is_null()) out += "\"\"";
    out += "\r\n";
}

JsonLines::JsonLines(std::span<const SqlColumn> columns) {
    for (const SqlColumn& column : columns) {
        std::string key = keys_.empty() ? "{" : ",";
        append_quoted(key, column.name);
        keys_.emplace_back(key + ':', column.holds);
    }
}

void JsonLines::append(std::string& out, TableRow row) const {
    using enum SqlColumn::Holds;
    for (std::size_t i = 0; i < row.size(); ++i) {
        const auto& [key, holds] = keys_[i];
        out += key;
        if (is_missing(row[i])) {
            out += "null";
        } else if (holds == real) {
            append_real(out, row[i], {R"("NaN")", R"("Infinity")", R"("-Infinity")"});
        } else if (holds == text || holds == json) {
            const std::string letters = cell_text(row[i]);
            append_quoted(out, is_utf8(letters) ? letters : printable(letters));
        } else if (row[i].kind() == Value::Kind::integer) {
            // The JSON form would make a string of one beyond 2^53.
            out += std::to_string(row[i].as_int());
        } else {
            out += to_string(row[i]);
        }
    }
    out += "}\n";
}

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
