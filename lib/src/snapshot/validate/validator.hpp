#pragma once

#include "base/threads.hpp"
#include "snapshot/validate/graph_tracker.hpp"

namespace stele::detail {

/// Validates one snapshot after another, in any order, at the cost of what differs from the last
/// that passed.
class Validator {
  public:
    Result<void> check(const Snapshot& snapshot, Threads threads = {});

  private:
    /// Whether the graph of `state` is certain to pass. If so, `tracker_` has moved on to it.
    bool track(const State& state);

    Snapshot last_;
    /// Null, or at `last_`.
    std::unique_ptr<GraphTracker> tracker_;
    /// How many in a row have gone without a tracker.
    unsigned small_steps_ = 0;
};

} // namespace stele::detail
