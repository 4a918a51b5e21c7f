// Reading the pages of one type for a condition. Nothing here needs the snapshot's index.
#pragma once

#include "transform/condition/plan.hpp"

namespace stele::detail::conditions {

/// What a plan of the kind `scan` finds, ascending. If the columns that it would read have the
/// hashes of those that it read last, it reads nothing.
const Entities& scan(Plan& plan, const State& state);

/// For a plan of the kind `resource`.
bool resource_passes(const Plan& plan, const State& state);

/// Puts them in ascending order, each once.
void sort_distinct(Entities& entities);

} // namespace stele::detail::conditions
