#include "snapshot/footprint.hpp"

#include <algorithm>

namespace stele::detail {
namespace {

/// What a world keeps for a slot in one aspect.
constexpr std::uint64_t slot_bytes = 12;

std::uint64_t weight_of(const State& state) {
    std::uint64_t weight = 0;
    for (const SectionRef& section : state.sections) {
        weight = add_weights(weight, section->shape->weight);
        for (const Column& column : section->columns) weight = add_weights(weight, column.weight());
    }
    return weight;
}

/// Impossible ids are left for the validator, which calls them damage.
void raise_to_ids(Entity& highest, const Range* range) {
    const auto holds_ids = [](const Leaf& leaf) { return leaf.page->stride == sizeof(Entity); };
    if (range == nullptr || !std::ranges::all_of(range->leaves, holds_ids)) return;
    each_head<Entity>(range, [&](Entity id) {
        if (id.index() > highest.index() && !id.is_local()) highest = id;
    });
}

} // namespace

Result<void> check_footprint(const State& state, const State& known, const Limits& limits) {
    std::uint64_t weight = weight_of(state);
    if (weight > limits.max_bytes) return too_many_bytes(limits);
    STELE_TRY(check_entity_count(state.size, limits));

    std::map<std::string_view, Entity> highest;
    each_section(known, state, [&](const Section* before, const Section* after) {
        if (after == nullptr || after->shape->kind > SectionKind::table) return;
        Column::each_change(before == nullptr ? Column() : before->columns[0], after->columns[0],
                            [&](std::uint32_t, const Range*, const Range* range) {
                                raise_to_ids(highest[after->shape->aspect()], range);
                            });
    });
    for (const auto& [aspect, id] : highest) {
        STELE_TRY(check_index(id, limits));
        weight += id.index() * slot_bytes;
    }
    if (weight > limits.max_bytes) return too_many_bytes(limits);
    return {};
}

Result<void> check_limits(const Snapshot& snapshot, const Limits& limits) {
    STELE_TRY(check_limits(snapshot.schema(), limits));
    return check_footprint(state_of(snapshot), state_of(Snapshot()), limits);
}

} // namespace stele::detail
