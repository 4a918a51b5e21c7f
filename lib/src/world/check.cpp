// The invariants of a live world. Nothing here trusts an index before it has checked it.
#include "world/core.hpp"
#include "world/local_handles.hpp"
#include "world/stale_write.hpp"

namespace stele::detail {
namespace {

/// Calls `visit(entity, location)` for each slot that is in a table.
template <class Visit> Result<void> each_seated(const AspectData& aspect, const Visit& visit) {
    for (const bool local : {false, true}) {
        const Locations& slots = local ? aspect.locals : aspect.locations;
        for (std::uint32_t i = 0; i < slots.size(); ++i) {
            if (slots[i].table == nowhere) continue;
            const Entity entity((local ? Entity::first_local_index : 0) + i, slots[i].generation);
            STELE_TRY(visit(entity, slots[i]));
        }
    }
    return {};
}

Result<void> check_counts(const Core& core) {
    std::array<std::size_t, 2> living{};
    std::size_t unborn = 0;
    STELE_TRY(each_seated(*core.main, [&](Entity entity, Location location) -> Result<void> {
        ++living[entity.is_local() ? 1 : 0];
        unborn += location.table == unborn_table ? 1 : 0;
        if (location.table != unborn_table &&
            entity.is_local() != (location.table == local_table)) {
            return invalid(entity, " is in the wrong table for its index");
        }
        return {};
    }));
    if (living[0] != core.size || living[1] != core.local_size ||
        unborn != core.spawner.unborn_count()) {
        return invalid("the count of entities is wrong");
    }
    return {};
}

} // namespace

Result<void> Aspect::check(const AspectData& main) const {
    std::size_t rows = 0;
    for (const TableData* each : ordered) rows += each->size;
    const auto shelved =
        static_cast<std::size_t>(std::ranges::count_if(tables_, &LiveTable::shelved));
    if (ordered.size() + shelved + first_table != tables_.size() ||
        !std::ranges::is_sorted(ordered, table_before)) {
        return invalid("the tables are out of order");
    }
    STELE_TRY(each_seated(*this, [&](Entity entity, Location at) -> Result<void> {
        if (this == &main && at.table < first_table) return {};
        if (at.table >= tables_.size() || at.row >= table(at.table).size ||
            table(at.table).entity(at.row) != entity) {
            return invalid(entity, " is not in the row that its slot names");
        }
        if (main.find(entity).table < local_table || (entity.is_local() && !transient)) {
            return invalid(entity, " cannot be in ", table(at.table).shape->label());
        }
        --rows;
        return {};
    }));
    if (rows != 0) return invalid("a table has a row that no slot names");
    return {};
}

Result<void> LiveRelation::check_targets(Entity source) const {
    if (!alive(source) || !in_table_of(source)) {
        return invalid(name(), " of ", source, ": the source is not in a table of sources");
    }
    const PairList list = pairs(source);
    for (std::uint32_t i = 0; i < list.size; ++i) {
        const Entity target = list.targets[i];
        const auto fault = [&](std::string_view problem) {
            return invalid(name(), " of ", source, " to ", target, ": ", problem);
        };
        const Found pair = find(source, target);
        if (!target || pair.link == nullptr || pair.position != i) {
            return fault("it cannot be found");
        }
        if (source == target && !options().allow_self) return fault("it is its own target");
        if (alive(target) == (pair.link->previous == PairHead::detached)) {
            return fault("it is wrong about whether its target lives");
        }
        if (!alive(target) && options().on_target_despawn != Cleanup::ignore) {
            return fault("the target is dead");
        }
    }
    return {};
}

Result<std::size_t> LiveRelation::check_sources(std::uint32_t slot) const {
    const SourceList list = sources_.get(slot);
    if (list.first == 0 && list.last == 0 && list.size == 0) return 0;
    const Entity target = tenant(slot);
    std::uint32_t last = 0;
    std::uint32_t count = 0;
    for (std::uint32_t at = list.first; at != 0 && count <= list.size; ++count) {
        const Link* link = find(at, target).link;
        if (link == nullptr || link->previous != last) {
            return invalid("the ", name(), " sources of ", target, " break at slot ", at);
        }
        last = std::exchange(at, link->next);
    }
    if (!alive(target) || count != list.size || last != list.last) {
        return invalid("the ", name(), " sources of ", target, " have the wrong size or end");
    }
    return count;
}

Result<void> LiveRelation::check() const {
    Result<void> outcome;
    std::size_t marked = 0;
    for (const TableData* table : aspect->ordered) {
        if (columns[table->id] != nullptr) marked += table->size;
    }
    std::size_t pair_count = 0;
    std::size_t attached = 0;
    lists_.each_slot([&](std::uint32_t slot) {
        const PairList list = lists_.list(slot);
        if (list.size == 0 || !outcome) return;
        outcome = check_targets(tenant(slot));
        --marked;
        pair_count += list.size;
        for (std::uint32_t i = 0; i < list.size; ++i) attached += alive(list.targets[i]) ? 1U : 0U;
    });
    sources_.each_index([&](std::uint32_t slot) {
        if (!outcome) return;
        const Result<std::size_t> listed = check_sources(slot);
        if (listed) {
            attached -= *listed;
        } else {
            outcome = listed.error();
        }
    });
    STELE_TRY(outcome);
    if (marked != 0) return invalid("a table of ", name(), " sources has an entity with no pair");
    if (pair_count != size_ || attached != 0) {
        return invalid("the two sides of ", name(), " and its size disagree");
    }
    return {};
}

Result<void> Core::check() {
    require_open("check the world");
    STELE_TRY(slots.check());
    STELE_TRY(local_slots.check());
    STELE_TRY(check_counts(*this));
    for (const Aspect* aspect : aspects) STELE_TRY(aspect->check(*main));
    for (const LiveRelation* relation : relations) STELE_TRY(relation->check());
    if (!locked() && !queue.empty()) return invalid("commands wait, but there is no lock");
    STELE_TRY(check_no_locals(*this, false));
    const Snapshot compared = capture(Pass::full);
    STELE_TRY(find_stale_write(capture(Pass::peeking), compared));
    // The slot of an entity that waits to be spawned is neither free nor in a table.
    return spawner.any_unborn(false) ? Result<void>() : verify(compared);
}

} // namespace stele::detail
