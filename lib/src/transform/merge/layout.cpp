// Layout never conflicts. What one side changed is taken, and ours wins where both did.
#include "transform/merge/new_fields.hpp"
#include "transform/merge/steps.hpp"
#include "transform/merge/values.hpp"

#include <algorithm>

namespace stele::detail {
namespace {

/// Lists that ascend are how a world without any layout reads, and so is their merge.
bool all_ascend(const Three<Entities>& lists) {
    return std::ranges::is_sorted(lists.ours) && std::ranges::is_sorted(lists.theirs);
}

/// `merge_order` for the rows of a table. A run of rows that all three have is merged as its first
/// row, so that a long table costs little more than reading it.
Entities merge_rows(Three<Entities> lists, const SlotMap<SlotIndex::Place>& base_slots) {
    const Entities old = lists.base;
    const auto row_of = [&](Entity entity) -> std::size_t {
        const std::size_t row = base_slots.get(entity.index()).row;
        return row < old.size() && old[row] == entity ? row : old.size();
    };
    // One more entry stands for the entities that the base does not have here.
    std::vector<std::uint8_t> starts_run(old.size() + 2);
    starts_run[0] = starts_run[old.size()] = 1;
    for (const Side side : both_sides) {
        std::size_t next = 0;
        for (const Entity entity : lists[side]) {
            const std::size_t row = row_of(entity);
            if (row != next) starts_run[next] = starts_run[row] = 1;
            next = row + 1;
        }
        starts_run[next] = 1;
    }
    for (Entities* list : {&lists.base, &lists.ours, &lists.theirs}) {
        std::erase_if(*list, [&](Entity entity) { return starts_run[row_of(entity)] == 0; });
    }
    Entities rows;
    rows.reserve(old.size());
    for (const Entity first :
         merge_order(lists, [](const Three<Entities>&) { return Side::ours; })) {
        rows.push_back(first);
        for (std::size_t row = row_of(first) + 1; row < old.size() && starts_run[row] == 0; ++row) {
            rows.push_back(old[row]);
        }
    }
    return rows;
}

void merge_free_slot(MergeState& state, std::uint32_t slot) {
    const auto states = state.worlds.map([&](const Snapshot& world) {
        const SlotIndex& slots = index_of(world).slots;
        const Entity holder = slots.entity_in(slot);
        return std::pair(holder ? generation_after(holder) : slots.next(slot), bool(holder));
    });
    const auto merged =
        states.agreed() != nullptr ? *states.agreed() : std::max(states.ours, states.theirs);
    state.editor.slots.set_free({slot, merged.first});
}

/// Has the editor look again at the slot or the list of sources that a change of theirs touches.
void follow_change(MergeState& state, const Change& change) {
    Editor& editor = state.editor;
    if (change.op == Change::Op::spawn || change.op == Change::Op::despawn) {
        merge_free_slot(state, change.entity.index());
    } else if (change.subject == Change::Subject::free_slot) {
        merge_free_slot(state,
                        std::max(change.before->as_entity(), change.after->as_entity()).index());
    } else if (const Declaration* relation = editor.schema().find(Role::relation, change.type)) {
        if (change.subject == Change::Subject::sources) editor.reorder(*relation, change.entity);
        if (change.op == Change::Op::link || change.op == Change::Op::unlink) {
            editor.reorder(*relation, change.target);
        }
    }
}

/// What each world's reader has yet to read, with the fields that its payloads lack.
Three<std::vector<Value>> unread_of(MergeState& state, const Declaration& reader) {
    auto events = state.worlds.map([&](const Snapshot& world) { return unread_as(world, reader); });
    NewFields new_fields(state.worlds, *state.types.schema().find(Role::relation, reader.relation),
                         state.conflicts);
    if (std::ranges::none_of(both_sides, [&](Side side) {
            return new_fields.are_lacked_by(side) && events[side] != events.base;
        })) {
        return events;
    }
    const auto fill = [&](std::vector<Value>& own, const Snapshot& world) {
        for (Value& event : own) {
            Value* payload = event.find("value");
            if (payload != nullptr && !payload->is_null()) new_fields.fill(*payload, world, {});
        }
    };
    fill(events.base, state.worlds.base);
    for (const Side side : both_sides) fill(events[side], state.worlds[side]);
    return events;
}

/// Those that neither side has read, then those that came on each.
std::vector<Value> merge_unread(const Three<std::vector<Value>>& events) {
    if (const std::vector<Value>* agreed = events.agreed()) return *agreed;
    const auto waiting_in = [&](const std::vector<Value>& side) {
        std::span<const Value> old = events.base;
        while (old.size() > side.size() || !std::equal(old.begin(), old.end(), side.begin())) {
            old = old.subspan(1);
        }
        return static_cast<std::ptrdiff_t>(old.size());
    };
    const std::ptrdiff_t in_ours = waiting_in(events.ours);
    const std::ptrdiff_t in_theirs = waiting_in(events.theirs);
    std::vector<Value> merged(events.ours.begin() + in_ours - std::min(in_ours, in_theirs),
                              events.ours.end());
    merged.insert(merged.end(), events.theirs.begin() + in_theirs, events.theirs.end());
    return merged;
}

} // namespace

Result<void> merge_layout(MergeState& state, const Diff& theirs) {
    Editor& editor = state.editor;
    editor.dead_handles = DeadHandles::all;
    for (const Change& change : theirs) follow_change(state, change);
    for (const Declaration* reader : editor.schema().declarations(Role::reader)) {
        if (state.keeps_ours(*reader)) continue;
        editor.remove(*reader, {});
        for (const Value& event : merge_unread(unread_of(state, *reader))) {
            STELE_TRY(editor.set(*reader, {}, event));
        }
    }
    auto tables = state.worlds.map([](const Snapshot& world) { return TablesByName(world); });
    for (const auto& [name, own] : tables.ours.all) {
        if (column_of(tables.theirs.find(name)).hash() !=
            column_of(tables.base.find(name)).hash()) {
            editor.reorder(*own);
        }
    }
    editor.order_rows = [&state, tables = std::move(tables)](const Table& table) {
        const TableName name = table_name(table.aspect, table.types);
        Three<Entities> lists = tables.map([&](const TablesByName& own) { return own.rows(name); });
        if (all_ascend(lists)) return Entities();
        return merge_rows(std::move(lists),
                          index_of(state.worlds.base).slots.slots_of(table.aspect));
    };
    editor.order_sources = [&state](const Declaration& relation, Entity target, const Entities&) {
        const Three<Entities> lists =
            state.versions_of(relation, target).map([&](const Snapshot* world) {
                return sources_in(*world, relation.name, target);
            });
        if (!relation.options.ordered && all_ascend(lists)) return Entities();
        return merge_pair_order(lists, relation, target, "sources", state.conflicts);
    };
    return {};
}

} // namespace stele::detail
