#include "sql/type_rows.hpp"

#include "base/text.hpp"
#include "snapshot/index/stored.hpp"
#include "snapshot/pages/values.hpp"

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

Holds holds_of(TypeKind kind) {
    switch (kind) {
    case TypeKind::boolean: return Holds::boolean;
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
        if (!overflow_.empty()) columns_.push_back({{"more", Holds::json}});
    }

    /// Their names may not be distinct.
    [[nodiscard]] const std::vector<TypeColumn>& columns() const { return columns_; }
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
            const TypeKind kind =
                (type.kind() == TypeKind::optional ? type.element() : type).kind();
            columns_.push_back({{name, holds_of(kind)}, kind});
            types_.push_back(&type);
        }
    }

    std::vector<TypeColumn> columns_;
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

} // namespace

std::vector<TypeColumn> columns_of_type(const Declaration& type) {
    std::vector<TypeColumn> columns;
    if (type.role == Role::component) columns = {{{"entity"}}};
    if (type.role == Role::relation) columns = {{{"source"}}, {{"target"}}};
    const FieldColumns fields(type.type);
    columns.insert(columns.end(), fields.columns().begin(), fields.columns().end());
    if (type.role == Role::relation) {
        columns.push_back({{"source_position", Holds::integer}});
        columns.push_back({{"target_position", Holds::integer}});
    }
    // SQL has no table without columns.
    if (columns.empty()) columns.push_back({{"value", Holds::json}});
    return columns;
}

Result<void> each_row_of_type(const Snapshot& snapshot, const Declaration& type, TakeRow take) {
    if (type.role == Role::component) return component_rows(snapshot, type, take);
    if (type.role == Role::relation) return relation_rows(snapshot, type, take);
    return resource_rows(snapshot, type, take);
}

} // namespace stele::detail
