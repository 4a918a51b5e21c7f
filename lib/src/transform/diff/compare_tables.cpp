// An entity has one row in an aspect. So if that row is in a page that changed, then on the other
// side it is in a changed page too, or nowhere: the pages that changed are all there is to read.
#include "snapshot/pages/values.hpp"
#include "transform/diff/compare.hpp"

#include <algorithm>
#include <array>

namespace stele::detail {
namespace {

struct OwnedCell {
    Entity entity;
    Cell cell;
};

/// The rows of one component in pages that changed: before, and after.
struct Moved {
    std::array<const Type*, 2> types{};
    std::array<std::vector<OwnedCell>, 2> rows{};
};

/// The rows of a range by their numbers. It need not walk those of one page without tails.
class RangeCells {
  public:
    RangeCells(const Range* range, const Type& type) : stride_(row_size(type)) {
        if (range != nullptr && is_flat(type) && range->leaves.size() == 1) {
            rows_ = range->leaves[0].page->data.get();
        } else {
            cells_ = cells_of(range, type);
        }
    }

    Cell operator[](std::size_t row) const {
        return rows_ != nullptr ? Cell{rows_ + row * stride_, {}} : cells_[row];
    }

  private:
    const std::byte* rows_ = nullptr;
    std::size_t stride_;
    std::vector<Cell> cells_;
};

std::vector<Entity> ids_in(const Range* range) {
    std::vector<Entity> ids(range == nullptr ? 0 : range->rows);
    Entity* next = ids.data();
    each_head<Entity>(range, [&next](Entity id) { *next++ = id; });
    return ids;
}

bool ascending(const Column& ids) {
    std::uint32_t last = 0;
    bool so_far = true;
    each_head_while<Entity>(ids, [&](Entity id) {
        so_far = id.index() > last;
        last = id.index();
        return so_far;
    });
    return so_far;
}

/// A list of `[row, entity]`. It is packed, because it can have a whole table.
struct RowList final : PackedList {
    std::vector<std::pair<std::uint32_t, Entity>> rows;

    [[nodiscard]] std::size_t size() const override { return rows.size(); }
    [[nodiscard]] Reader reader() const override {
        return [this](std::size_t i) { return Value::list({rows[i].first, rows[i].second}); };
    }
};

Value rows_value(const Shape& shape, Value rows) {
    std::vector<Value> components;
    std::vector<Value> relations;
    for (const DeclarationRef& type : shape.types) {
        (type->role == Role::component ? components : relations).emplace_back(type->name);
    }
    Value table = Value::object({{"components", Value::list(std::move(components))},
                                 {"relations", Value::list(std::move(relations))}});
    if (!shape.aspect().empty()) table.set("aspect", shape.aspect());
    table.set("rows", std::move(rows));
    return table;
}

class Tables {
  public:
    Tables(const Focus& focus, std::vector<Change>& out) : focus_(focus), out_(out) {}

    void add(const Section* before, const Section* after) {
        const Shape& shape = *(after == nullptr ? before : after)->shape;
        const auto wanted = [&](const DeclarationRef& type) {
            return type->role == Role::component && focus_.has_type(type->name);
        };
        if (!focus_.has_spawns() && std::ranges::none_of(shape.types, wanted)) return;
        std::vector<std::uint32_t> changed;
        const auto note_changes = [&](std::size_t column) {
            Column::each_change(
                column_of(before, column), column_of(after, column),
                [&](std::uint32_t index, const Range*, const Range*) { changed.push_back(index); });
        };
        note_changes(0);
        if (!changed.empty() && focus_.has_layout() && focus_.with_row_order) {
            note_rows(before, after);
        }
        std::vector<std::size_t> columns;
        for (std::size_t i = 1; before != nullptr && after != nullptr && i < shape.columns.size();
             ++i) {
            if (!focus_.has_type(shape.columns[i].owner->name)) continue;
            note_changes(columns.emplace_back(i));
        }
        std::ranges::sort(changed);
        changed.erase(std::unique(changed.begin(), changed.end()), changed.end());
        for (const std::uint32_t index : changed) {
            sort_rows(column_of(before).range(index).get(), column_of(after).range(index).get());
            if (!moved_[0].empty()) gather(*before, index, 0);
            if (!moved_[1].empty()) gather(*after, index, 1);
            for (const std::size_t i : columns) {
                in_place(shape.columns[i], before->columns[i].range(index).get(),
                         after->columns[i].range(index).get());
            }
        }
    }

    void finish(const Column& free_before, const Column& free_after) {
        for (const auto& [before, after] : reordered_) {
            row_order(*(after == nullptr ? before : after)->shape, column_of(before),
                      column_of(after));
        }
        const auto note_free = [&](const Range* range, std::size_t side) {
            each_head<Entity>(range, [&](Entity next) {
                if (focus_.covers(next)) slots_[next.index()].next[side] = next.generation();
            });
        };
        if (focus_.has_layout()) {
            Column::each_change(free_before, free_after,
                                [&](std::uint32_t, const Range* before, const Range* after) {
                                    note_free(before, 0);
                                    note_free(after, 1);
                                });
        }
        for (std::vector<Entity>& ids : entities_) std::ranges::sort(ids);
        join(entities_[0], entities_[1], std::identity(),
             [&](const Entity* before, const Entity* after) {
                 if (before != nullptr && after != nullptr) return;
                 const Entity entity = after == nullptr ? *before : *after;
                 out_.push_back(
                     {.op = after == nullptr ? Op::despawn : Op::spawn, .entity = entity});
                 slots_[entity.index()].entity[after == nullptr ? 0 : 1] = entity;
             });
        for (auto& [name, moved] : components_) component(std::string(name), moved);
        if (!focus_.has_layout()) return;
        for (const auto& [index, slot] : slots_) free_slot(index, slot);
    }

  private:
    struct Slot {
        /// The generation of the next entity, on each side where the slot is free.
        std::array<std::uint32_t, 2> next{};
        /// The entity that was despawned, and the one that was spawned.
        std::array<Entity, 2> entity{};
    };

    /// Reads the ids of one range, and sorts its rows in focus into `stayed_` and `moved_`.
    void sort_rows(const Range* before, const Range* after) {
        ids_ = {ids_in(before), ids_in(after)};
        stayed_.clear();
        for (std::vector<std::size_t>& rows : moved_) rows.clear();
        const std::span<const Entity> old_ids = ids_[0];
        const std::span<const Entity> ids = ids_[1];
        const Focus& focus = focus_;
        for (std::size_t row = 0; row < std::max(old_ids.size(), ids.size()); ++row) {
            const bool had = row < old_ids.size() && focus.has(old_ids[row]);
            const bool has = row < ids.size() && focus.has(ids[row]);
            if (had && has && old_ids[row] == ids[row]) {
                stayed_.push_back(row);
                continue;
            }
            if (had) moved_[0].push_back(row);
            if (has) moved_[1].push_back(row);
        }
    }

    void gather(const Section& table, std::uint32_t index, std::size_t side) {
        if (table.shape->is_main_table() && focus_.has_spawns()) {
            for (const std::size_t row : moved_[side]) entities_[side].push_back(ids_[side][row]);
        }
        for (const DeclarationRef& type : table.shape->types) {
            if (type->role != Role::component || !focus_.has_type(type->name)) continue;
            Moved& moved = components_[type->name];
            moved.types[side] = &type->type;
            const std::size_t column = table.shape->column_of(*type);
            const RangeCells cells(column == 0 ? nullptr : table.columns[column].range(index).get(),
                                   type->type);
            for (const std::size_t row : moved_[side]) {
                moved.rows[side].push_back(
                    {ids_[side][row], column == 0 ? Cell{&tag_row, {}} : cells[row]});
            }
        }
    }

    void in_place(const Shape::ColumnType& column, const Range* old_range, const Range* range) {
        if (stayed_.empty() || old_range->hash == range->hash) return;
        const RangeCells before(old_range, column.row);
        const RangeCells after(range, column.row);
        Change pattern{.type = column.owner->name};
        const bool flat = is_flat(column.row);
        with_size(row_size(column.row), [&](auto size) {
            for (const std::size_t row : stayed_) {
                if (flat ? same_bytes(before[row].row, after[row].row, size)
                         : same_value(column.row, before[row], after[row])) {
                    continue;
                }
                pattern.entity = ids_[1][row];
                compare_values({column.row, before[row]}, {column.row, after[row]}, pattern, out_);
            }
        });
    }

    void component(const std::string& name, Moved& moved) {
        for (std::vector<OwnedCell>& rows : moved.rows) {
            std::ranges::sort(rows, {}, &OwnedCell::entity);
        }
        Change pattern{.type = name};
        join(
            moved.rows[0], moved.rows[1], [](const OwnedCell& row) { return row.entity; },
            [&](const OwnedCell* before, const OwnedCell* after) {
                if (before == nullptr) {
                    out_.push_back({.op = Op::add,
                                    .entity = after->entity,
                                    .type = name,
                                    .after = read_value(*moved.types[1], after->cell)});
                } else if (after == nullptr) {
                    out_.push_back({.op = Op::remove,
                                    .entity = before->entity,
                                    .type = name,
                                    .before = read_value(*moved.types[0], before->cell)});
                } else {
                    pattern.entity = after->entity;
                    compare_values({*moved.types[0], before->cell}, {*moved.types[1], after->cell},
                                   pattern, out_);
                }
            });
    }

    /// A table whose types have changed their descriptions comes in two halves, but its rows are in
    /// one order.
    void note_rows(const Section* before, const Section* after) {
        if (before == nullptr && !reordered_.empty()) {
            auto& [gone, come] = reordered_.back();
            if (come == nullptr && !comes_before(*gone->shape, *after->shape)) {
                come = after;
                return;
            }
        }
        reordered_.emplace_back(before, after);
    }

    /// Rows that ascend on both sides need no telling.
    void row_order(const Shape& shape, const Column& before, const Column& after) {
        if (before.hash() == after.hash() || (ascending(after) && ascending(before))) return;
        const std::array rows{std::make_shared<RowList>(), std::make_shared<RowList>()};
        Column::each_change(
            before, after, [&](std::uint32_t index, const Range* old_range, const Range* range) {
                const std::array ids{ids_in(old_range), ids_in(range)};
                for (std::size_t side = 0; side < 2; ++side) {
                    for (std::size_t i = 0; i < ids[side].size(); ++i) {
                        if (i < ids[1 - side].size() && ids[0][i] == ids[1][i]) continue;
                        rows[side]->rows.emplace_back(index * page_rows + i, ids[side][i]);
                    }
                }
            });
        out_.push_back({.op = Op::layout,
                        .subject = Change::Subject::rows,
                        .before = rows_value(shape, Packing::value_of(rows[0])),
                        .after = rows_value(shape, Packing::value_of(rows[1]))});
    }

    /// Nor does a slot that only did what spawning and despawning do.
    void free_slot(std::uint32_t index, const Slot& slot) {
        const auto [gone, come] = slot.entity;
        const bool explained = gone ? come || slot.next[1] == gone.generation() + 1
                                    : slot.next[0] == (come ? come.generation() : slot.next[1]);
        if (explained) return;
        const auto next = [&](std::size_t side) {
            return slot.entity[side] ? Value() : Value(Entity(index, slot.next[side]));
        };
        out_.push_back({.op = Op::layout,
                        .subject = Change::Subject::free_slot,
                        .before = next(0),
                        .after = next(1)});
    }

    static constexpr std::byte tag_row{};
    const Focus& focus_;
    std::vector<Change>& out_;
    /// Of the range that is being compared: each side's ids, the rows in focus that have the same
    /// entity on both sides, and each side's other rows in focus.
    std::array<std::vector<Entity>, 2> ids_;
    std::vector<std::size_t> stayed_;
    std::array<std::vector<std::size_t>, 2> moved_;
    std::array<std::vector<Entity>, 2> entities_;
    std::map<std::string_view, Moved> components_;
    std::map<std::uint32_t, Slot> slots_;
    std::vector<std::pair<const Section*, const Section*>> reordered_;
};

} // namespace

void compare_tables(const State& before, const State& after, const Focus& focus,
                    std::vector<Change>& out) {
    Tables tables(focus, out);
    each_section(before, after, [&](const Section* a, const Section* b) {
        if ((b == nullptr ? a : b)->shape->kind != SectionKind::table) return;
        if (a == nullptr || b == nullptr || a->hash() != b->hash()) tables.add(a, b);
    });
    tables.finish(column_of(before.find(SectionKind::free_slots)),
                  column_of(after.find(SectionKind::free_slots)));
}

} // namespace stele::detail
