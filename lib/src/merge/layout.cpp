// Layout never conflicts. What one side changed is taken, and ours wins where both did.
#include "diff/renumber.hpp"
#include "merge/contents.hpp"
#include "merge/lists.hpp"

#include <algorithm>

namespace stele::detail {
namespace {

/// Lists that ascend are how a world without any layout reads, and so is their merge.
bool all_ascend(const Three<Entities>& lists) {
    return std::ranges::is_sorted(lists.ours) && std::ranges::is_sorted(lists.theirs);
}

Generations merge_free_slots(const Settlement& settlement) {
    const Three<Occupants> slots =
        settlement.worlds.map([](const Snapshot& world) { return Occupants(world); });
    Generations merged = slots.ours.free();
    merged.insert(slots.theirs.free().begin(), slots.theirs.free().end());
    for (const Side side : both_sides) {
        for (const Entity entity : settlement.worlds[side].entities()) {
            if (!settlement.stays(entity)) merged.emplace(entity.index(), 0);
        }
    }
    for (auto& entry : merged) {
        const auto states = slots.map([&](const Occupants& world) {
            const Entity tenant = world.in(entry.first);
            return std::pair(tenant ? generation_after(tenant) : world.next(entry.first),
                             bool(tenant));
        });
        entry.second =
            (states.agreed() != nullptr ? *states.agreed() : std::max(states.ours, states.theirs))
                .first;
    }
    return merged;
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

void merge_layout(Settlement& settlement) {
    Revision& revision = settlement.revision;
    revision.free_slots = merge_free_slots(settlement);
    revision.buries_handles = true;
    for (const Declaration* reader : revision.schema.declarations(Role::reader)) {
        revision.unread[reader->name] = merge_unread(settlement.worlds.map(
            [&](const Snapshot& world) { return unread_as(world, *reader); }));
    }
    revision.order_rows = [tables = settlement.worlds.map(rows_by_table)](const Table& table) {
        const Three<Entities> lists =
            tables.map([name = table_name(table)](const ByName<Entities>& rows) {
                const auto found = rows.find(name);
                return found == rows.end() ? Entities() : found->second;
            });
        return all_ascend(lists)
                   ? Entities()
                   : merge_order(lists, [](const Three<Entities>&) { return Side::ours; });
    };
    revision.order_sources = [&settlement](const Declaration& relation, Entity target,
                                           const Entities&) {
        const Three<Entities> lists =
            settlement.witnesses(relation, target).map([&](const Snapshot* world) {
                return sources_as(*world, relation, target);
            });
        if (!relation.options.ordered && all_ascend(lists)) return Entities();
        return merge_pair_order(lists, relation, target, "sources", settlement.court);
    };
}

} // namespace stele::detail
