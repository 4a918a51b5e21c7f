#include "sql/world_tables.hpp"

#include "base/text.hpp"
#include "schema/suggest.hpp"

#include <sqlite3.h>

#include <algorithm>

namespace stele::detail {
namespace {

constexpr std::string_view no_table = "no such table: ";
constexpr std::string_view no_column = "no such column: ";
constexpr std::size_t list_width = 400;

template <class Items> std::string names_in(const Items& items) {
    std::string out;
    for (const auto& item : items) out += cat(out.empty() ? "" : ", ", item.name);
    return cut_short(out, list_width);
}

template <class Items> auto find_named(const Items& items, std::string_view name) {
    const std::string wanted = folded(name);
    const auto found =
        std::ranges::find(items, wanted, [](const auto& item) { return folded(item.name); });
    return found == items.end() ? nullptr : &*found;
}

std::string needs_quotes(std::string_view name) {
    return cat("; as a name it needs double quotes: ", sql_name(name));
}

std::string table_advice(std::string_view given, const std::vector<WorldTable>& tables) {
    if (const WorldTable* dotted = find_named(tables, given)) return needs_quotes(dotted->name);
    std::string near = suggest(given, tables, &WorldTable::name);
    if (!near.empty()) return near;
    return cat("; there are ", names_in(tables), "; `SELECT * FROM ", tables.back().name,
               "` lists their columns");
}

std::string column_advice(std::string_view given, const std::vector<const WorldTable*>& named) {
    const std::size_t dot = given.find('.');
    const std::string_view bare = dot == std::string_view::npos ? given : given.substr(dot + 1);
    // What is before a dot may be a table's name, or part of the column's.
    NearestName whole(given);
    NearestName nearest(bare);
    std::string lists;
    for (const WorldTable* table : named) {
        for (const std::string_view name : {given, bare}) {
            const SqlColumn* column = find_named(table->columns, name);
            if (column != nullptr && name.find('.') != std::string_view::npos) {
                return needs_quotes(column->name);
            }
        }
        for (const SqlColumn& column : table->columns) {
            if (folded(column.name) != folded(given)) whole.offer(column.name);
            if (folded(column.name) != folded(bare)) nearest.offer(column.name);
        }
        lists += cat("; ", table->name, " has ", names_in(table->columns));
    }
    const std::string near = whole.advice().empty() ? nearest.advice() : whole.advice();
    return near.empty() ? lists + "; text goes in single quotes" : near;
}

/// For `near "Order": syntax error`, where a name is also one of SQL's words.
std::string syntax_advice(std::string_view message, const std::vector<WorldTable>& tables) {
    const std::size_t first = message.find('"') + 1;
    const std::string_view word = message.substr(first, message.rfind('"') - first);
    if (sqlite3_keyword_check(word.data(), static_cast<int>(word.size())) == 0) return "";
    const bool is_name = find_named(tables, word) != nullptr ||
                         std::ranges::any_of(tables, [&](const WorldTable& table) {
                             return find_named(table.columns, word) != nullptr;
                         });
    return is_name ? needs_quotes(word) : "";
}

} // namespace

const WorldTable* missing_table(std::string_view message, const std::vector<WorldTable>& tables,
                                const std::vector<const WorldTable*>& named) {
    if (!message.starts_with(no_table)) return nullptr;
    const std::string_view name = message.substr(no_table.size());
    // SQLite says the same of the table "main.A" as of the table A in the database main.
    const std::string_view bare = folded(name).starts_with("main.") ? name.substr(5) : name;
    for (const WorldTable* table : {find_named(tables, name), find_named(tables, bare)}) {
        if (table != nullptr && std::ranges::find(named, table) == named.end()) return table;
    }
    return nullptr;
}

std::string with_advice(std::string_view message, const std::vector<WorldTable>& tables,
                        const std::vector<const WorldTable*>& named) {
    std::string advice;
    if (message.starts_with(no_table)) {
        advice = table_advice(message.substr(no_table.size()), tables);
    } else if (message.starts_with(no_column)) {
        advice = column_advice(message.substr(no_column.size()), named);
    } else if (message.ends_with("\": syntax error")) {
        advice = syntax_advice(message, tables);
    }
    return printable(cat(message, advice));
}

} // namespace stele::detail
