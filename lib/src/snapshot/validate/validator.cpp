#include "snapshot/validate/validator.hpp"

namespace stele::detail {
namespace {

/// Below this, any change is to a good part of the ranges.
constexpr std::uint64_t fewest_rows_to_track = 8 * page_rows;
/// A tracker costs a few full checks to build, so that many are paid for first.
constexpr unsigned small_steps_before_tracking = 3;

bool same_relations(const Schema& a, const Schema& b) {
    const auto same = [](const Declaration* x, const Declaration* y) {
        return same_but_for_module(*x, *y);
    };
    return &a == &b ||
           std::ranges::equal(a.declarations(Role::relation), b.declarations(Role::relation), same);
}

} // namespace

Result<void> Validator::check(const Snapshot& snapshot) {
    const State& state = state_of(snapshot);
    STELE_TRY(check_sections(state, state_of(last_)));
    const GraphRows rows = graph_rows(state, state_of(last_));
    if (!same_relations(snapshot.schema(), last_.schema())) {
        tracker_.reset();
        STELE_TRY(check_graph(state));
    } else if (rows.changed != 0 && !track(state, rows)) {
        STELE_TRY(check_graph(state));
    }
    last_ = snapshot;
    return {};
}

bool Validator::track(const State& state, GraphRows rows) {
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
