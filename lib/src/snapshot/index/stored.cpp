#include "snapshot/index/stored.hpp"

#include "snapshot/index/snapshot_index.hpp"
#include "snapshot/pages/pair_pages.hpp"
#include "snapshot/pages/values.hpp"

namespace stele::detail {
namespace {

Result<void> each_cell(const Section& section, std::size_t column,
                       FunctionRef<Result<void>(Cell)> visit) {
    Result<void> outcome;
    section.columns[column].each_range([&](std::uint32_t, const Range& range) {
        if (!outcome) return;
        for (const Cell cell : cells_of(&range, section.shape->columns[column].row)) {
            if (outcome) outcome = visit(cell);
        }
    });
    return outcome;
}

Result<void> each_in_table(const Section& table, const Declaration& component, VisitStored visit) {
    const std::vector<Entity> ids = heads_of<Entity>(table.columns[0]);
    auto id = ids.begin();
    // For a tag, that is the column of entities.
    return each_cell(table, table.shape->column_of(component), [&](Cell cell) {
        return visit(*id++, {}, component.type.is_tag() ? Cell{} : cell);
    });
}

/// Of the range that would have the source's pairs.
PairRows rows_around(const Snapshot& snapshot, std::string_view relation, Entity source) {
    const Section* pairs = state_of(snapshot).find(SectionKind::pairs, relation);
    return PairRows(leaves_of(column_of(pairs).range(source.index() / page_rows).get()));
}

} // namespace

Result<void> each_stored(const State& state, const Declaration& type, VisitStored visit) {
    if (type.role == Role::component) {
        for (const SectionRef& section : state.sections) {
            if (section->shape->has(type)) STELE_TRY(each_in_table(*section, type, visit));
        }
        return {};
    }
    const Section* section = state.find(type);
    if (section == nullptr) return {};
    return each_cell(*section, 0, [&](Cell cell) {
        if (type.role != Role::relation) return visit({}, {}, cell);
        const auto pair = load_as<PairHead>(cell.row);
        return visit(pair.source, pair.target, payload_of(cell));
    });
}

Entities holders_of(const Snapshot& snapshot, const Declaration& type) {
    if (type.role > Role::relation) return Entities(type.role == Role::resource ? 1 : 0);
    Entities holders;
    for (const SectionRef& section : state_of(snapshot).sections) {
        if (section->shape->kind != SectionKind::table || !section->shape->has(type)) continue;
        const Entities ids = heads_of<Entity>(section->columns[0]);
        holders.insert(holders.end(), ids.begin(), ids.end());
    }
    return holders;
}

Entities sources_in(const Snapshot& snapshot, std::string_view relation, Entity target) {
    if (snapshot.schema().find(Role::relation, relation) == nullptr) return {};
    return snapshot.sources(relation, target);
}

Entities targets_in(const Snapshot& snapshot, std::string_view relation, Entity source) {
    const PairRows rows = rows_around(snapshot, relation, source);
    return rows.targets(rows.of(source));
}

PayloadReader payloads_in(const Snapshot& snapshot, const Declaration& relation, Entity source) {
    const Type& type = relation.type;
    if (!is_flat(type)) {
        return [&type, cells = index_of(snapshot).pairs(relation, source)](std::size_t position) {
            return read_value(type, payload_of(cells[position]));
        };
    }
    PairRows around = rows_around(snapshot, relation.name, source);
    const std::size_t first = around.of(source).first;
    return [&type, first, rows = std::move(around)](std::size_t position) {
        return read_value(type, payload_of({rows.row(first + position), {}}));
    };
}

} // namespace stele::detail
