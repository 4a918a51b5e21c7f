#include "sql/world_tables.hpp"

#include "snapshot/state.hpp"
#include "sql/field_columns.hpp"
#include "sql/names.hpp"

#include <stele/show.hpp>
#include <stele/text.hpp>

#include <algorithm>

namespace stele::detail {
namespace {

using Holds = SqlColumn::Holds;

std::vector<Cell> all_cells(const Section& section, std::size_t column) {
    std::vector<Cell> all;
    section.columns[column].each_range([&](std::uint32_t, const Range& range) {
        const std::vector<Cell> cells = cells_of(&range, section.shape->columns[column].row);
        all.insert(all.end(), cells.begin(), cells.end());
    });
    return all;
}

Result<void> component_rows(const Snapshot& snapshot, const Declaration& type, TakeRow take) {
    std::vector<std::pair<Entity, Cell>> owners;
    for (const SectionRef& section : state_of(snapshot).sections) {
        if (section->shape->kind != SectionKind::table || !section->shape->has(type)) continue;
        const std::vector<Entity> ids = heads_of<Entity>(section->columns[0]);
        // A tag has no column, and gets the cells of the ids, which nothing reads.
        const std::vector<Cell> cells = all_cells(*section, section->shape->column_of(type));
        for (std::size_t i = 0; i < ids.size(); ++i) owners.emplace_back(ids[i], cells[i]);
    }
    // Each table's rows mostly ascend already, which suits a merge.
    std::ranges::stable_sort(owners, {}, &std::pair<Entity, Cell>::first);
    const FieldColumns fields(type.type);
    std::vector<Value> row;
    for (const auto& [entity, cell] : owners) {
        row.assign(1, entity);
        fields.read(cell, row);
        STELE_TRY(take(row));
    }
    return {};
}

/// Where each pair is among its target's sources.
class SourcePositions {
  public:
    SourcePositions(const Snapshot& snapshot, std::string_view relation) {
        for (const Entity target : snapshot.all_targets(relation)) {
            std::size_t position = 0;
            for (const Entity source : snapshot.sources(relation, target)) {
                entries_.push_back({{source, target}, position++});
            }
        }
        std::ranges::stable_sort(entries_, {}, &Entry::ends);
    }

    /// Null if the target is dead.
    Value of(const PairHead& pair) const {
        if (pair.previous == PairHead::detached) return {};
        return std::ranges::lower_bound(entries_, std::pair(pair.source, pair.target), {},
                                        &Entry::ends)
            ->position;
    }

  private:
    struct Entry {
        std::pair<Entity, Entity> ends;
        std::size_t position = 0;
    };
    std::vector<Entry> entries_;
};

Result<void> relation_rows(const Snapshot& snapshot, const Declaration& type, TakeRow take) {
    const Section* pairs = state_of(snapshot).find(SectionKind::pairs, type.name);
    if (pairs == nullptr) return {};
    const SourcePositions among_sources(snapshot, type.name);
    const FieldColumns fields(type.type);
    std::vector<Value> row;
    Entity source;
    std::size_t among_targets = 0;
    for (const Cell cell : all_cells(*pairs, 0)) {
        const auto pair = load_as<PairHead>(cell.row);
        if (std::exchange(source, pair.source) != pair.source) among_targets = 0;
        row = {pair.source, pair.target};
        fields.read(payload_of(cell), row);
        row.push_back(among_sources.of(pair));
        row.emplace_back(among_targets++);
        STELE_TRY(take(row));
    }
    return {};
}

Result<void> resource_rows(const Snapshot& snapshot, const Declaration& type, TakeRow take) {
    std::vector<Value> row;
    const Section& resource = *state_of(snapshot).find(SectionKind::resource, type.name);
    FieldColumns(type.type).read(all_cells(resource, 0)[0], row);
    if (row.empty()) row.emplace_back("{}");
    return take(row);
}

bool is_reserved(std::string_view table) {
    const std::string name = folded(table);
    return name.starts_with("sqlite_") || name.starts_with("pragma_") ||
           std::ranges::any_of(table_functions,
                               [&](const char* own) { return own != nullptr && name == own; });
}

WorldTable table_of_type(const Snapshot& snapshot, const Declaration& type) {
    WorldTable table{{is_reserved(type.name) ? '_' + type.name : type.name, {}}, &type};
    auto rows = resource_rows;
    if (type.role == Role::component) {
        table.columns = {{"entity"}};
        rows = component_rows;
    } else if (type.role == Role::relation) {
        table.columns = {{"source"}, {"target"}};
        rows = relation_rows;
    }
    table.each_row = [&snapshot, &type, rows](TakeRow take) { return rows(snapshot, type, take); };
    table.indexes.resize(table.columns.size());
    const FieldColumns fields(type.type);
    table.columns.insert(table.columns.end(), fields.columns().begin(), fields.columns().end());
    if (type.role == Role::relation) {
        table.columns.push_back({"source_position", Holds::integer});
        table.columns.push_back({"target_position", Holds::integer});
    }
    // SQL has no table without columns.
    if (table.columns.empty()) table.columns.push_back({"value", Holds::json});
    std::vector<std::string*> names;
    names.reserve(table.columns.size());
    for (SqlColumn& column : table.columns) names.push_back(&column.name);
    make_distinct(names);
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
    for (const Role role : {Role::component, Role::relation, Role::resource}) {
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
    Result<Inserter> inserter = Inserter::into(database, *this);
    STELE_TRY(inserter);
    STELE_TRY(each_row([&](TableRow row) {
        if (report && inserter->count() % 1024 == 0) report();
        return inserter->add(row);
    }));
    return inserter->count();
}

Result<void> WorldTable::index(Database& database) const {
    for (std::size_t i = 0; i < indexes.size(); ++i) {
        STELE_TRY(database.script(cat("CREATE INDEX ", sql_name(indexes[i]), " ON ", sql_name(name),
                                      " (", columns[i].name, ")")));
    }
    return {};
}

} // namespace stele::detail
