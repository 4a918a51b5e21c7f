#pragma once

#include "merge/court.hpp"

#include <stele/diff.hpp>

namespace stele::detail {

/// Raises a conflict for each cascade that one side despawned and the other changed or pointed at.
/// Returns the entities that are to stay after all, each with the side that despawned it. The diffs
/// are from the base to ours and to theirs.
std::map<Entity, Side> judge_despawns(const std::array<Diff, 2>& diffs, Court& court);

} // namespace stele::detail
