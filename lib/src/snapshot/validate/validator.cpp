#include "snapshot/validate/validator.hpp"

#include "snapshot/pages/pair_pages.hpp"
#include "snapshot/validate/validate.hpp"

namespace stele::detail {
namespace {

/// Below this, any change is to a good part of the ranges.
constexpr std::uint64_t fewest_rows_to_track = 8 * page_rows;
/// A tracker costs a few full checks to build, so that many are paid for first.
constexpr unsigned small_steps_before_tracking = 3;

/// A row counts again for each marker that it has.
std::uint64_t graph_weight(const Shape& shape) {
    if (shape.kind != SectionKind::table) return shape.kind < SectionKind::resource ? 1 : 0;
    const auto markers = std::ranges::count(shape.types, Role::relation, &Declaration::role);
    return 1 + static_cast<std::uint64_t>(markers);
}

/// Counts of the rows that `check_graph` reads.
struct GraphRows {
    std::uint64_t known = 0;
    /// In the ranges or pages of pairs that differ, on both sides: twice `known` when all do.
    std::uint64_t changed = 0;
};

std::uint64_t changed_rows(const Shape& shape, const Range* from, const Range* to) {
    if (shape.kind != SectionKind::pairs) {
        return (from == nullptr ? 0 : from->rows) + (to == nullptr ? 0 : to->rows);
    }
    std::uint64_t rows = 0;
    for (const std::vector<const Leaf*>& side : unshared_leaves(from, to)) {
        for (const Leaf* leaf : side) rows += leaf->page->rows;
    }
    return rows;
}

GraphRows graph_rows(const State& state, const State& known) {
    GraphRows rows;
    each_section(known, state, [&](const Section* before, const Section* after) {
        const Shape& shape = *(after == nullptr ? before : after)->shape;
        const std::uint64_t weight = graph_weight(shape);
        if (weight == 0) return;
        if (before != nullptr) rows.known += weight * before->rows();
        Column::each_change(column_of(before), column_of(after),
                            [&](std::uint32_t, const Range* from, const Range* to) {
                                rows.changed += weight * changed_rows(shape, from, to);
                            });
    });
    return rows;
}

bool same_relations(const Schema& a, const Schema& b) {
    const auto same = [](const Declaration* x, const Declaration* y) {
        return same_but_for_module(*x, *y);
    };
    return &a == &b ||
           std::ranges::equal(a.declarations(Role::relation), b.declarations(Role::relation), same);
}

} // namespace

Result<void> Validator::check(const Snapshot& snapshot, Threads threads) {
    const State& state = state_of(snapshot);
    STELE_TRY(check_sections(state, state_of(last_), threads));
    if (!same_relations(snapshot.schema(), last_.schema()) || !track(state)) {
        tracker_.reset();
        STELE_TRY(check_graph(state));
    }
    last_ = snapshot;
    return {};
}

bool Validator::track(const State& state) {
    const GraphRows rows = graph_rows(state, state_of(last_));
    if (rows.changed == 0) return true;
    std::unique_ptr<GraphTracker> tracker = std::move(tracker_);
    if (tracker == nullptr) {
        // Stricter than the limit for keeping one, or steps near it would build and drop in turn.
        const bool small = rows.known >= fewest_rows_to_track && rows.changed <= rows.known / 2;
        small_steps_ = small ? small_steps_ + 1 : 0;
        if (small_steps_ <= small_steps_before_tracking) return false;
        small_steps_ = 0;
        tracker = std::make_unique<GraphTracker>(last_.schema());
        if (!tracker->follow(state_of(Snapshot()), state_of(last_))) return false;
    }
    // A history that keeps moving to new slots would otherwise grow it without bound.
    if (tracker->records() > 2 * rows.known) return false;
    if (rows.changed > rows.known || !tracker->follow(state_of(last_), state)) return false;
    tracker_ = std::move(tracker);
    return true;
}

} // namespace stele::detail
