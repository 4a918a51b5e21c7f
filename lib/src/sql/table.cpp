#include "sql/table.hpp"

#include "base/real.hpp"
#include "base/text.hpp"

#include <sqlite3.h>

#include <array>
#include <charconv>
#include <cmath>

namespace stele::detail {
namespace {

std::string declared_type(SqlColumn::Holds holds, std::string_view collation) {
    switch (holds) {
    case SqlColumn::Holds::boolean:
    case SqlColumn::Holds::integer: return " INTEGER";
    case SqlColumn::Holds::real: return " REAL";
    case SqlColumn::Holds::text:
    case SqlColumn::Holds::json: return " TEXT";
    default: return collation.empty() ? "" : cat(" COLLATE ", collation);
    }
}

/// The value must last until the statement has run.
int bind_value(sqlite3_stmt* statement, int place, const Value& value) {
    const auto copied = [&](const std::string& text) {
        return sqlite3_bind_text64(statement, place, text.data(), text.size(), SQLITE_TRANSIENT,
                                   SQLITE_UTF8);
    };
    switch (value.kind()) {
    case Value::Kind::boolean: return sqlite3_bind_int(statement, place, value.as_bool() ? 1 : 0);
    case Value::Kind::integer: return sqlite3_bind_int64(statement, place, value.as_int());
    case Value::Kind::big_integer: return copied(std::to_string(value.as_uint()));
    case Value::Kind::f32:
    case Value::Kind::f64: return sqlite3_bind_double(statement, place, decimal_double(value));
    case Value::Kind::string:
    case Value::Kind::name: {
        const std::string& text = value.as_string();
        return is_plain_text(text)
                   ? sqlite3_bind_text64(statement, place, text.data(), text.size(), SQLITE_STATIC,
                                         SQLITE_UTF8)
                   : sqlite3_bind_blob64(statement, place, text.data(), text.size(), SQLITE_STATIC);
    }
    case Value::Kind::entity:
        if (value.as_entity()) return copied(to_string(value.as_entity()));
        [[fallthrough]];
    default: return sqlite3_bind_null(statement, place);
    }
}

} // namespace

double decimal_double(const Value& number) {
    double wide = number.as_double();
    if (number.kind() != Value::Kind::f32 || !std::isfinite(wide)) return wide;
    constexpr double every_whole_number = 1 << 24;
    if (std::abs(wide) <= every_whole_number && wide == std::trunc(wide)) return wide;
    std::array<char, 32> text{};
    const char* end = std::to_chars(text.data(), text.data() + text.size(), number.as_float(),
                                    std::chars_format::scientific)
                          .ptr;
    return parse_real<double>({text.data(), static_cast<std::size_t>(end - text.data())});
}

bool is_plain_text(std::string_view text) {
    return text.find('\0') == std::string_view::npos && is_utf8(text);
}

std::string sql_name(std::string_view name) {
    std::string out = "\"";
    for (const char letter : name) out.append(letter == '"' ? 2 : 1, letter);
    return out + '"';
}

void make_distinct(const std::vector<std::string*>& names, FoldName fold) {
    // For each name in use, the last number that was tried after it.
    std::map<std::string, std::size_t> taken;
    std::vector<std::string*> repeated;
    for (std::string* name : names) {
        if (!taken.emplace(fold(*name), 1).second) repeated.push_back(name);
    }
    for (std::string* name : repeated) {
        const std::string stem = *name;
        std::size_t& number = taken[fold(stem)];
        do {
            *name = cat(stem, "_", ++number);
        } while (!taken.emplace(fold(*name), 1).second);
    }
}

void make_distinct(std::vector<SqlColumn>& columns, FoldName fold) {
    std::vector<std::string*> names;
    names.reserve(columns.size());
    for (SqlColumn& column : columns) names.push_back(&column.name);
    make_distinct(names, fold);
}

Result<void> create_table(Database& database, const SqlTable& table, std::string_view collation) {
    constexpr std::size_t most_columns = 2000;
    if (table.columns.size() > most_columns) {
        return Error(ErrorCode::limit,
                     cat("the table has ", table.columns.size(), " columns, and SQLite allows ",
                         most_columns, "; write .jsonl or .csv instead"));
    }
    std::string columns;
    for (const SqlColumn& column : table.columns) {
        columns += cat(columns.empty() ? "" : ", ", sql_name(column.name),
                       declared_type(column.holds, collation));
    }
    return database.script(cat("CREATE TABLE ", sql_name(table.name), " (", columns, ")"));
}

Result<Inserter> Inserter::into(Database& database, const SqlTable& table) {
    std::string text = cat("INSERT INTO ", sql_name(table.name), " VALUES (?");
    for (std::size_t i = 1; i < table.columns.size(); ++i) text += ", ?";
    Statement statement = database.prepare(cat(text, ")").c_str());
    if (statement == nullptr) return database.last_error();
    return Inserter(database, std::move(statement));
}

Result<void> Inserter::add(TableRow row) {
    int place = 0;
    for (const Value& value : row) {
        if (bind_value(statement_.get(), ++place, value) != SQLITE_OK) {
            return database_->last_error();
        }
    }
    if (sqlite3_step(statement_.get()) != SQLITE_DONE) return database_->last_error();
    sqlite3_reset(statement_.get());
    ++count_;
    return {};
}

} // namespace stele::detail
