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

/// The entity that has a row, or the source of its pair. Null in any other section.
Entity owner_of(const Section& section, std::uint32_t range, std::size_t row) {
    const SectionKind kind = section.shape->kind;
    Entity owner;
    if (kind != SectionKind::table && kind != SectionKind::pairs) return owner;
    std::size_t seen = 0;
    each_head<Entity>(section.columns[0].range(range).get(), [&](Entity head) {
        if (seen++ == row) owner = head;
    });
    return owner;
}

Error nests_too_deep(std::string_view value, const Limits& limits) {
    const std::size_t levels = value_depth_limit(limits);
    if (levels == Type::max_value_depth) {
        return {ErrorCode::limit, cat(value, " ", too_deep_for_any_limit())};
    }
    return {ErrorCode::limit,
            cat(value, " nests more than ", levels,
                " deep, which is the most allowed while the limit max_depth is ", limits.max_depth,
                "; raise that, or keep so long a chain in a list, or as entities")};
}

} // namespace

Result<void> Footprint::check(const Snapshot& snapshot) {
    STELE_TRY(check_size(snapshot));
    return check_depth(snapshot);
}

Result<void> Footprint::check_depth(const Snapshot& snapshot) {
    const std::size_t levels = value_depth_limit(limits_);
    std::string too_deep;
    const auto check_section = [&](const Section* before, const Section* after) {
        for (std::size_t i = 0; after != nullptr && i < after->columns.size(); ++i) {
            const auto& type = after->shape->columns[i];
            if (!type.row.is_recursive()) continue;
            const auto check_range = [&](std::uint32_t index, const Range*, const Range* range) {
                if (!too_deep.empty() || range == nullptr) return;
                const std::optional<std::size_t> row = first_too_deep(type.row, *range, levels);
                if (!row) return;
                const Entity owner = owner_of(*after, index, *row);
                too_deep = cat(type.owner->name, owner ? cat(" of ", owner) : "");
            };
            Column::each_change(column_of(before, i), after->columns[i], check_range);
        }
    };
    each_section(state_of(shallow_), state_of(snapshot), check_section);
    if (!too_deep.empty()) return nests_too_deep(too_deep, limits_);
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
