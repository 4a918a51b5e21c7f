// Whether a state is within the limits. Whoever reads or writes one asks with the same `known`, so
// what was written can be read.
#pragma once

#include "snapshot/state.hpp"
#include "types/limits.hpp"

namespace stele::detail {

/// Safe on pages that have not been validated. It reads only the ids that `known` does not have,
/// and leaves the schema to `check_limits`.
Result<void> check_footprint(const State& state, const State& known, const Limits& limits);

/// All of a snapshot, its schema too.
Result<void> check_limits(const Snapshot& snapshot, const Limits& limits);

} // namespace stele::detail
