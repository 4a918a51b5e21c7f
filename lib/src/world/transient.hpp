// What a restore does to the data that snapshots do not hold.
#pragma once

#include "world/core.hpp"

namespace stele::detail {

/// Empties the transient aspects and their readers, and ends every local entity.
void drop_transient(Core& core);
/// Takes saved entities that are about to vanish out of the transient aspects, with every pair that
/// points at them and the local entities that cascade from them.
void evict_transient(Core& core, std::vector<Entity> gone);
/// Afterwards: drops the pairs under `Cleanup::ignore` whose dead target lives again, or may yet.
void drop_untimely_pairs(Core& core);

} // namespace stele::detail
