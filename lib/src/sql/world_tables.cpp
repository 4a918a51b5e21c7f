#include "sql/world_tables.hpp"

#include "base/text.hpp"
#include "sql/type_rows.hpp"

#include <stele/show.hpp>
#include <stele/text.hpp>

#include <algorithm>

namespace stele::detail {
namespace {

using Holds = SqlColumn::Holds;

/// SQLite refuses to make a table or an index of such a name.
bool is_internal(std::string_view name) { return folded(name).starts_with("sqlite_"); }

bool is_reserved(std::string_view table) {
    const std::string name = folded(table);
    return is_internal(name) || name.starts_with("pragma_") ||
           std::ranges::any_of(table_functions,
                               [&](const char* own) { return own != nullptr && name == own; });
}

WorldTable table_of_type(const Snapshot& snapshot, const Declaration& type) {
    WorldTable table{{is_reserved(type.name) ? '_' + type.name : type.name, {}}, &type};
    table.each_row = [&snapshot, &type](TakeRow take) {
        return each_row_of_type(snapshot, type, take);
    };
    if (type.role != Role::resource) table.indexes.resize(type.role == Role::relation ? 2 : 1);
    const std::vector<TypeColumn> columns = columns_of_type(type);
    table.columns.assign(columns.begin(), columns.end());
    make_distinct(table.columns);
    return table;
}

WorldTable entities_table(const Snapshot& snapshot) {
    const auto rows = [&snapshot](TakeRow take) -> Result<void> {
        for (const Entity entity : snapshot.entities()) {
            const std::string name = name_of(snapshot, entity);
            STELE_TRY(take(std::array<Value, 4>{entity, entity.index(), entity.generation(),
                                                name.empty() ? Value() : name}));
        }
        return {};
    };
    const SqlTable table{
        "entities",
        {{"entity"}, {"index", Holds::integer}, {"generation", Holds::integer}, {"name"}}};
    return {table, nullptr, {""}, rows};
}

WorldTable metadata_table(const Snapshot& snapshot) {
    const auto rows = [&snapshot](TakeRow take) -> Result<void> {
        for (const auto& [key, value] : snapshot.metadata()) {
            STELE_TRY(take(std::array<Value, 2>{key, value}));
        }
        return {};
    };
    return {{"metadata", {{"key"}, {"value"}}}, nullptr, {}, rows};
}

WorldTable info_table(const Snapshot& snapshot) {
    const auto rows = [&snapshot](TakeRow take) {
        return take(std::array<Value, 3>{to_hex(snapshot.hash()), snapshot.size(),
                                         snapshot.schema().version()});
    };
    const SqlTable table{
        "info", {{"hash"}, {"entities", Holds::integer}, {"schema_version", Holds::integer}}};
    return {table, nullptr, {}, rows};
}

/// The rows of the table that lists them all, once they have their names.
auto catalogue_rows(const std::vector<WorldTable>& tables) {
    std::vector<std::array<Value, 4>> rows;
    for (const WorldTable& table : tables) {
        std::vector<Value> columns;
        columns.reserve(table.columns.size());
        for (const SqlColumn& column : table.columns) columns.emplace_back(column.name);
        const Declaration* type = table.type;
        rows.push_back({table.name, type == nullptr ? Value() : to_string(type->role),
                        type == nullptr ? Value() : type->name,
                        to_json(Value::list(std::move(columns)))});
    }
    return [rows = std::move(rows)](TakeRow take) -> Result<void> {
        for (const auto& row : rows) STELE_TRY(take(row));
        return {};
    };
}

/// A type that needs no `_` in front comes before one that does, and tables before indexes.
void name_tables(std::vector<WorldTable>& tables) {
    std::vector<std::string*> names;
    for (const bool reserved : {false, true}) {
        for (WorldTable& table : tables) {
            const bool changed = table.type != nullptr && table.name != table.type->name;
            if (changed == reserved) names.push_back(&table.name);
        }
    }
    make_distinct(names);
    // A number can make a name reserved: the second of `Sqlite` and `sqlite` is now `sqlite_2`.
    const auto allowed = [](const std::string* name) { return !is_internal(*name); };
    for (std::string* name : std::ranges::stable_partition(names, allowed)) name->insert(0, 1, '_');
    make_distinct(names);
    for (WorldTable& table : tables) {
        for (std::size_t i = 0; i < table.indexes.size(); ++i) {
            table.indexes[i] = cat(table.name, " by ", table.columns[i].name);
            names.push_back(&table.indexes[i]);
        }
    }
    make_distinct(names);
}

} // namespace

std::vector<WorldTable> tables_of(const Snapshot& snapshot) {
    std::vector<WorldTable> tables;
    for (const Role role : roles_with_tables) {
        for (const Declaration* type : snapshot.schema().declarations(role)) {
            tables.push_back(table_of_type(snapshot, *type));
        }
    }
    tables.push_back(entities_table(snapshot));
    tables.push_back(metadata_table(snapshot));
    tables.push_back(info_table(snapshot));
    tables.push_back({{"tables", {{"name"}, {"role"}, {"type"}, {"columns", Holds::json}}}});
    name_tables(tables);
    tables.back().each_row = catalogue_rows(tables);
    return tables;
}

Result<void> WorldTable::create(Database& database, std::string_view collation) const {
    SqlTable settled{name, columns};
    bool doubtful = false;
    for (SqlColumn& column : settled.columns) {
        if (column.holds != Holds::u64) continue;
        column.holds = Holds::integer;
        doubtful = true;
    }
    const auto widen = [&](TableRow row) -> Result<void> {
        for (std::size_t i = 0; i < row.size(); ++i) {
            if (columns[i].holds == Holds::u64 && row[i].kind() == Value::Kind::big_integer) {
                settled.columns[i].holds = Holds::mixed;
            }
        }
        return {};
    };
    if (doubtful) STELE_TRY(each_row(widen));
    return create_table(database, settled, collation);
}

Result<std::uint64_t> WorldTable::fill(Database& database,
                                       const std::function<void()>& report) const {
    STELE_LET(Inserter inserter, Inserter::into(database, *this));
    STELE_TRY(each_row([&](TableRow row) {
        if (report && inserter.count() % rows_between_reports == 0) report();
        return inserter.add(row);
    }));
    return inserter.count();
}

Result<void> WorldTable::index(Database& database) const {
    for (std::size_t i = 0; i < indexes.size(); ++i) {
        STELE_TRY(database.script(cat("CREATE INDEX ", sql_name(indexes[i]), " ON ", sql_name(name),
                                      " (", columns[i].name, ")")));
    }
    return {};
}

} // namespace stele::detail
