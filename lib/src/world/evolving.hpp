// The world's part in evolving a snapshot: it alone knows the defaults of C++ types.
#pragma once

#include "evolve/evolve.hpp"
#include "world/core.hpp"

namespace stele::detail {

/// Under the types that the game declares in `types`. The world must be closed.
Result<Evolved> evolve_world(const Core& core, const Snapshot& snapshot, const TypeSet& types,
                             Unknown unknown);
/// As `World::evolve`, and brings the inputs that led there up to date too.
Result<Snapshot> evolve_tick(const World& world, const Snapshot& snapshot,
                             std::vector<RecordedInput>& inputs);
/// For an import, under the types that are carried too unless they are to be dropped.
Result<Evolved> evolve_part(const Core& core, const Snapshot& part, Unknown unknown);

} // namespace stele::detail
