// Values mean what their version of the game says, so only worlds of one version can be merged.
#pragma once

#include "transform/merge/conflict_log.hpp"

namespace stele::detail {

/// Whether the worlds have one version of the game, and of each module that several of them have.
bool have_one_version(const Three<Snapshot>& worlds);

/// Gives them one version through `options.upgrade`.
Result<void> upgrade_worlds(Three<Snapshot>& worlds, const MergeOptions& options,
                            ConflictLog& conflicts);

/// Raises the conflict between worlds of several versions. Returns the side to take whole.
Side decide_versions(const Three<Snapshot>& worlds, ConflictLog& conflicts);

} // namespace stele::detail
