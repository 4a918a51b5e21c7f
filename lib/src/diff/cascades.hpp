#pragma once

#include "diff/revision.hpp"

namespace stele::detail {

/// For each of `despawned`, which ascend and are alive in `before`, the one whose despawn reached
/// it through cascading pairs: itself if none did.
IdMap cascade_roots(const Snapshot& before, const Entities& despawned);

} // namespace stele::detail
