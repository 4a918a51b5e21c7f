#include "sql/world_tables.hpp"

#include "base/text.hpp"
#include "snapshot/index/stored.hpp"
#include "snapshot/pages/values.hpp"

#include <stele/show.hpp>
#include <stele/text.hpp>

#include <algorithm>

namespace stele::detail {
namespace {

using Holds = SqlColumn::Holds;

bool is_flattened(const Type& type) { return type.kind() == TypeKind::structure && !type.is_tag(); }

std::size_t count_columns(const Type& type) {
    if (!is_flattened(type)) return 1;
    std::size_t count = 0;
    for (const Field& field : type.fields()) count += count_columns(field.type);
    return count;
}

Holds holds_of(const Type& type) {
    const TypeKind kind = (type.kind() == TypeKind::optional ? type.element() : type).kind();
    switch (kind) {
    case TypeKind::boolean: return Holds::integer;
    case TypeKind::u64: return Holds::u64;
    case TypeKind::f32:
    case TypeKind::f64: return Holds::real;
    case TypeKind::string:
    case TypeKind::entity:
    case TypeKind::enumeration: return Holds::text;
    default: return is_integer(kind) ? Holds::integer : Holds::json;
    }
}

Value column_value(Holds holds, Value value) {
    if (value.is_null()) return value;
    if (holds == Holds::json) return to_json(value);
    // An optional handle is in a list of one.
    if (value.kind() == Value::Kind::list) return value[0];
    return value;
}

/// A struct's fields as columns.
class FieldColumns {
  public:
    /// SQLite allows 2,000 columns, and a table has a few of its own. The first field that would
    /// pass this and all after it share one more column, as a JSON object.
    static constexpr std::size_t most = 1990;

    /// The type must outlive this.
    explicit FieldColumns(const Type& type) : overflow_(type.fields()) {
        while (!overflow_.empty() && columns_.size() + count_columns(overflow_[0].type) <= most) {
            add(overflow_[0].name, overflow_[0].type);
            overflow_ = overflow_.subspan(1);
        }
        if (!overflow_.empty()) columns_.push_back({"more", Holds::json});
    }

    /// Their names may not be distinct.
    [[nodiscard]] const std::vector<SqlColumn>& columns() const { return columns_; }
    /// Appends a value for each column.
    void read(Cell cell, std::vector<Value>& row) const {
        const auto next = [&](const Type& type) {
            return read_value(type, std::exchange(cell, next_field(type, cell)));
        };
        for (std::size_t i = 0; i < types_.size(); ++i) {
            row.push_back(column_value(columns_[i].holds, next(*types_[i])));
        }
        if (overflow_.empty()) return;
        std::vector<Value::Member> more;
        for (const Field& field : overflow_) more.push_back({field.name, next(field.type)});
        row.emplace_back(to_json(Value::object(std::move(more))));
    }

  private:
    void add(const std::string& name, const Type& type) {
        if (is_flattened(type)) {
            for (const Field& field : type.fields()) add(cat(name, ".", field.name), field.type);
        } else {
            columns_.push_back({name, holds_of(type)});
            types_.push_back(&type);
        }
    }

    std::vector<SqlColumn> columns_;
    /// Of the columns but the shared one. A struct's row is those of its fields, so these follow
    /// one another in a page however they nest.
    std::vector<const Type*> types_;
    std::span<const Field> overflow_;
};

Result<void> component_rows(const Snapshot& snapshot, const Declaration& type, TakeRow take) {
    std::vector<std::pair<Entity, Cell>> owners;
    STELE_TRY(each_stored(state_of(snapshot), type, [&](Entity owner, Entity, Cell cell) {
        owners.emplace_back(owner, cell);
        return Result<void>();
    }));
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

/// Where a pair is among its target's sources.
struct SourcePosition {
    std::pair<Entity, Entity> ends;
    std::size_t position = 0;
};

/// By their ends. A pair whose target is dead has none.
std::vector<SourcePosition> source_positions(const Snapshot& snapshot, std::string_view relation) {
    std::vector<SourcePosition> all;
    for (const Entity target : snapshot.all_targets(relation)) {
        std::size_t position = 0;
        for (const Entity source : snapshot.sources(relation, target)) {
            all.push_back({{source, target}, position++});
        }
    }
    std::ranges::stable_sort(all, {}, &SourcePosition::ends);
    return all;
}

Result<void> relation_rows(const Snapshot& snapshot, const Declaration& type, TakeRow take) {
    const std::vector<SourcePosition> positions = source_positions(snapshot, type.name);
    const FieldColumns fields(type.type);
    std::vector<Value> row;
    Entity last_source;
    std::size_t among_targets = 0;
    return each_stored(state_of(snapshot), type, [&](Entity source, Entity target, Cell payload) {
        if (std::exchange(last_source, source) != source) among_targets = 0;
        row = {source, target};
        fields.read(payload, row);
        const std::pair ends(source, target);
        const auto at = std::ranges::lower_bound(positions, ends, {}, &SourcePosition::ends);
        row.push_back(at != positions.end() && at->ends == ends ? at->position : Value());
        row.emplace_back(among_targets++);
        return take(row);
    });
}

Result<void> resource_rows(const Snapshot& snapshot, const Declaration& type, TakeRow take) {
    return each_stored(state_of(snapshot), type, [&](Entity, Entity, Cell cell) {
        std::vector<Value> row;
        FieldColumns(type.type).read(cell, row);
        if (row.empty()) row.emplace_back("{}");
        return take(row);
    });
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
