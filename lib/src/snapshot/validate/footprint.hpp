// Whether a state is within the limits. The answer depends on that state alone, so what was written
// can be read, whether as a save, a keyframe or a delta.
#pragma once

#include "schema/limits.hpp"
#include "snapshot/pages/state.hpp"

namespace stele::detail {

/// Checks one snapshot after another. Unless a limit is near, it reads only the ids that the last
/// did not have.
class Footprint {
  public:
    explicit Footprint(const Limits& limits) : limits_(limits) {}

    [[nodiscard]] const Limits& limits() const { return limits_; }

    /// Both of the next two. It leaves the schema to `check_limits`.
    Result<void> check(const Snapshot& snapshot);
    /// Safe on pages that have not been validated.
    Result<void> check_size(const Snapshot& snapshot);
    /// Of the values of recursive types.
    Result<void> check_depth(const Snapshot& snapshot);

  private:
    Result<void> check_slots(const Snapshot& snapshot, std::uint64_t weight);

    Limits limits_;
    Snapshot last_;
    /// The last that passed `check_depth`.
    Snapshot shallow_;
    /// By aspect, an id that none in `last_` is above.
    std::map<std::string, Entity> highest_;
};

/// All of a snapshot, its schema too.
Result<void> check_limits(const Snapshot& snapshot, const Limits& limits);

} // namespace stele::detail
