#include "snapshot/validate/footprint.hpp"

#include "snapshot/pages/cell.hpp"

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

Result<void> Footprint::check(const Snapshot& snapshot) {
    STELE_TRY(check_size(snapshot));
    return check_depth(snapshot);
}

Result<void> Footprint::check_depth(const Snapshot& snapshot) {
    const std::size_t levels = value_depth_limit(limits_);
    const Declaration* too_deep = nullptr;
    const auto check_section = [&](const Section* before, const Section* after) {
        for (std::size_t i = 0; after != nullptr && i < after->columns.size(); ++i) {
            const auto& type = after->shape->columns[i];
            if (!type.row.is_recursive()) continue;
            Column::each_change(column_of(before, i), after->columns[i],
                                [&](std::uint32_t, const Range*, const Range* range) {
                                    if (too_deep == nullptr && range != nullptr &&
                                        nests_deeper(type.row, *range, levels)) {
                                        too_deep = type.owner;
                                    }
                                });
        }
    };
    each_section(state_of(shallow_), state_of(snapshot), check_section);
    if (too_deep != nullptr) {
        return past_limit(cat("a value of ", too_deep->name, " nests more than ", levels,
                              " deep. A value may nest four times as deep as a type"),
                          "max_depth", limits_.max_depth);
    }
    shallow_ = snapshot;
    return {};
}

Result<void> Footprint::check_size(const Snapshot& snapshot) {
    const std::uint64_t weight = weight_of(state_of(snapshot));
    if (weight > limits_.max_bytes) return too_many_bytes(limits_);
    STELE_TRY(check_entity_count(snapshot.size(), limits_));
    if (check_slots(snapshot, weight)) return {};
    // The ids that were highest may have gone since.
    *this = Footprint(limits_);
    return check_slots(snapshot, weight);
}

Result<void> Footprint::check_slots(const Snapshot& snapshot, std::uint64_t weight) {
    const State& state = state_of(snapshot);
    each_section(state_of(last_), state, [&](const Section* before, const Section* after) {
        if (after == nullptr || after->shape->kind > SectionKind::table) return;
        Column::each_change(column_of(before), after->columns[0],
                            [&](std::uint32_t, const Range*, const Range* range) {
                                raise_to_ids(highest_[std::string(after->shape->aspect())], range);
                            });
    });
    last_ = snapshot;
    for (const auto& [aspect, id] : highest_) {
        STELE_TRY(check_index(id, limits_));
        weight += id.index() * slot_bytes;
    }
    if (weight > limits_.max_bytes) return too_many_bytes(limits_);
    return {};
}

Result<void> check_limits(const Snapshot& snapshot, const Limits& limits) {
    STELE_TRY(check_limits(snapshot.schema(), limits));
    return Footprint(limits).check(snapshot);
}

} // namespace stele::detail
