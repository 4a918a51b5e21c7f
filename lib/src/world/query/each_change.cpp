// What a query's rows did since a snapshot.
//
// An entity has one row in an aspect. So if that row is in a page that differs, then on the other
// side it is in such a page too, or in a table that does not match, or nowhere.
#include "world/core/core.hpp"

namespace stele::detail {
namespace {

using MaybeCell = std::optional<Cell>;

/// What a table has of the query, on one side.
struct TableView {
    Column ids;
    /// For each of the query's types: nothing if the table lacks it, and empty if it has no values.
    std::vector<std::optional<Column>> columns;
};

class ChangedRows {
  public:
    /// Each points at the entity's first `MaybeCell`, or is null on a side where it does not match.
    using Visit =
        FunctionRef<Result<void>(Entity, const MaybeCell* before, const MaybeCell* after)>;

    ChangedRows(const Filter& filter, std::span<const TypeData* const> types)
        : filter_(filter), core_(core_of(*filter.world)), types_(types),
          tables_(core_.matches.tables(*filter.match)) {
        const TypeData* by_row = filter.given_count != 0   ? filter.given[0].relation
                                 : filter.order != nullptr ? filter.order
                                                           : filter.match->looked_up();
        if (by_row != nullptr) {
            misuse(cat("each_change cannot follow a Lookup, a given target or parents_first, as "
                       "this query does for ",
                       live(*by_row).name()));
        }
        if (tables_.aspect.transient) {
            misuse(cat("each_change cannot look back in the transient aspect ", tables_.aspect.name,
                       ", which snapshots leave out"));
        }
    }

    Result<void> run(const Snapshot& since, Visit visit) {
        STELE_TRY(compare_tables(state_of(since)));
        for (std::vector<Row>& rows : rows_) std::ranges::sort(rows, {}, &Row::entity);
        std::vector<const Row*> partners(rows_[1].size());
        auto now = rows_[1].begin();
        for (const Row& old : rows_[0]) {
            while (now != rows_[1].end() && now->entity < old.entity) ++now;
            if (now != rows_[1].end() && now->entity == old.entity) {
                partners[static_cast<std::size_t>(now - rows_[1].begin())] = &old;
            } else {
                STELE_TRY(visit(old.entity, cells_in(&old), nullptr));
            }
        }
        for (std::size_t i = 0; i < partners.size(); ++i) {
            const Row& row = rows_[1][i];
            if (partners[i] == nullptr || !same(cells_in(partners[i]), cells_in(&row))) {
                STELE_TRY(visit(row.entity, cells_in(partners[i]), cells_in(&row)));
            }
        }
        return {};
    }

  private:
    struct Row {
        Entity entity;
        std::size_t first_cell;
    };

    [[nodiscard]] const MaybeCell* cells_in(const Row* row) const {
        return row == nullptr ? nullptr : cells_.data() + row->first_cell;
    }

    [[nodiscard]] bool same(const MaybeCell* before, const MaybeCell* after) const {
        for (std::size_t i = 0; i < types_.size(); ++i) {
            const LiveType& type = live(*types_[i]);
            if (before[i].has_value() != after[i].has_value() ||
                (before[i] && type.saved() &&
                 !same_value(type.declared->type, *before[i], *after[i]))) {
                return false;
            }
        }
        return true;
    }

    Result<void> compare_tables(const State& since) {
        for (const TypeData* type : types_) {
            const Declaration& now = *live(*type).declared;
            const Declaration* then = since.schema->find(now.role, now.name);
            if (then == nullptr || same_but_for_module(*then, now)) continue;
            return Error(ErrorCode::schema_mismatch,
                         cat("the snapshot has ", now.name, " as ", to_string(*then),
                             ", but the world has ", to_string(now)));
        }
        auto live_tables = tables_.ordered;
        const auto next_shape = [&]() -> const Shape& {
            return *static_cast<const LiveTable*>(live_tables[0])->shape;
        };
        const auto take_live = [&] {
            const TableData* table = live_tables[0];
            live_tables = live_tables.subspan(1);
            return view_of(tables_.aspect.table(table->id));
        };
        for (const SectionRef& section : since.sections) {
            const Shape& shape = *section->shape;
            if (shape.kind != SectionKind::table || shape.aspect() != tables_.aspect.name ||
                !filter_.match->takes(
                    [&](const LiveType& type) { return shape.has(*type.declared); })) {
                continue;
            }
            while (!live_tables.empty() && comes_before(next_shape(), shape)) {
                compare({}, take_live());
            }
            const bool both = !live_tables.empty() && !comes_before(shape, next_shape());
            compare(view_of(*section), both ? take_live() : TableView{});
        }
        while (!live_tables.empty()) compare({}, take_live());
        return {};
    }

    [[nodiscard]] TableView view_of(const Section& table) const {
        TableView view{table.columns[0], {}};
        for (const TypeData* type : types_) {
            const Declaration& declared = *live(*type).declared;
            std::optional<Column>& column = view.columns.emplace_back();
            if (!table.shape->has(declared)) continue;
            column =
                live(*type).saved() ? table.columns[table.shape->column_of(declared)] : Column();
        }
        return view;
    }

    /// Its pages live as long as this object.
    TableView view_of(LiveTable& table) {
        SaveRefusal refusal;
        const Saver saver(core_.options.context, CaptureMode::peeking, Expired::none, &refusal);
        TableView view{table.ids.capture(table.size, saver), {}};
        for (const TypeData* type : types_) {
            std::optional<Column>& column = view.columns.emplace_back();
            if (type->columns[table.id] == nullptr) continue;
            column = live(*type).saved() ? static_cast<LiveColumn&>(*type->columns[table.id])
                                               .capture(table.size, saver, &table.ids)
                                         : Column();
            if (refusal.fault) misuse(refusal.fault->error(live(*type).name()).message());
        }
        return peeked_.emplace_back(std::move(view));
    }

    void compare(const TableView& before, const TableView& after) {
        std::vector<std::uint32_t> ranges;
        const auto note = [&](std::uint32_t index, const Range*, const Range*) {
            ranges.push_back(index);
        };
        Column::each_change(before.ids, after.ids, note);
        for (std::size_t i = 0; i < std::min(before.columns.size(), after.columns.size()); ++i) {
            if (before.columns[i]) Column::each_change(*before.columns[i], *after.columns[i], note);
        }
        std::ranges::sort(ranges);
        ranges.erase(std::unique(ranges.begin(), ranges.end()), ranges.end());
        for (const std::uint32_t index : ranges) {
            keep_differences(page_of(before, index), page_of(after, index));
        }
    }

    struct PageRows {
        std::vector<Entity> ids;
        /// Row by row.
        std::vector<MaybeCell> cells;
    };

    [[nodiscard]] PageRows page_of(const TableView& table, std::uint32_t index) const {
        PageRows page;
        each_head<Entity>(table.ids.range(index).get(), [&](Entity id) { page.ids.push_back(id); });
        page.cells.resize(page.ids.size() * types_.size());
        for (std::size_t i = 0; i < table.columns.size(); ++i) {
            if (!table.columns[i]) continue;
            const std::vector<Cell> values =
                cells_of(table.columns[i]->range(index).get(), live(*types_[i]).declared->type);
            for (std::size_t row = 0; row < page.ids.size(); ++row) {
                page.cells[row * types_.size() + i] = values.empty() ? Cell{} : values[row];
            }
        }
        return page;
    }

    void keep_differences(const PageRows& before, const PageRows& after) {
        const auto cells = [&](const PageRows& page, std::size_t row) {
            return page.cells.data() + row * types_.size();
        };
        const auto keep = [&](std::size_t side, const PageRows& page, std::size_t row) {
            if (row >= page.ids.size()) return;
            rows_[side].push_back({page.ids[row], cells_.size()});
            cells_.insert(cells_.end(), cells(page, row), cells(page, row + 1));
        };
        for (std::size_t row = 0; row < std::max(before.ids.size(), after.ids.size()); ++row) {
            if (row < std::min(before.ids.size(), after.ids.size()) &&
                before.ids[row] == after.ids[row] && same(cells(before, row), cells(after, row))) {
                continue;
            }
            keep(0, before, row);
            keep(1, after, row);
        }
    }

    const Filter& filter_;
    Core& core_;
    std::span<const TypeData* const> types_;
    MatchCache::Tables tables_;
    std::vector<TableView> peeked_;
    std::array<std::vector<Row>, 2> rows_;
    /// Never empty, so that a row without types does not point at null.
    std::vector<MaybeCell> cells_{1};
};

} // namespace

Result<void> Filter::each_change(const Snapshot& since, std::span<const TypeData* const> types,
                                 FunctionRef<void(Entity, const Delta<void>*)> visit) const {
    const Lock lock(*world);
    Loader loader(core_of(*world).options.context, true);
    std::vector<ObjectArray> old_values;
    for (const TypeData* type : types) old_values.emplace_back(live(*type).objects, 1);
    std::vector<Delta<void>> deltas(types.size());
    return ChangedRows(*this, types)
        .run(since,
             [&](Entity entity, const MaybeCell* before, const MaybeCell* after) -> Result<void> {
                 for (std::size_t i = 0; i < types.size(); ++i) {
                     const LiveType& type = live(*types[i]);
                     // A tag has no object of its own.
                     std::byte* spare = old_values[i].data();
                     deltas[i] = {};
                     if (after != nullptr && after[i]) {
                         deltas[i].after =
                             type.objects.size() == 0 ? spare : type.find(entity).object;
                     }
                     if (before == nullptr || !before[i]) continue;
                     Cell cell = *before[i];
                     if (type.saved() &&
                         !loader.read(type.objects.plan(), spare, cell.row, cell.tail)) {
                         return loader.fault().error(type.name(), entity);
                     }
                     deltas[i].before = spare;
                     deltas[i].changed = deltas[i].after != nullptr && type.saved() &&
                                         !same_value(type.declared->type, *before[i], *after[i]);
                 }
                 visit(entity, deltas.data());
                 return {};
             });
}

Result<void> Filter::each_value_change(const Snapshot& since, const TypeData& type,
                                       FunctionRef<void(Entity, Delta<Value>)> visit) const {
    const Lock lock(*world);
    const std::array types{&type};
    const auto value = [&](const MaybeCell* slot) {
        return slot == nullptr || !live(type).saved()
                   ? Value::object({})
                   : read_value(live(type).declared->type, **slot);
    };
    return ChangedRows(*this, types)
        .run(since,
             [&](Entity entity, const MaybeCell* before, const MaybeCell* after) -> Result<void> {
                 const std::array values{value(before), value(after)};
                 visit(entity, {before == nullptr ? nullptr : values.data(),
                                after == nullptr ? nullptr : &values[1],
                                before != nullptr && after != nullptr});
                 return {};
             });
}

} // namespace stele::detail
