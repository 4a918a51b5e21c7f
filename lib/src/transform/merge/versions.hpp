// Values mean what their version of the game says, so only worlds of one version can be merged.
#pragma once

#include "transform/merge/conflict_log.hpp"

namespace stele::detail {

/// Whether the worlds have one version of the game, and of each module that several of them have.
bool have_one_version(const Three<Snapshot>& worlds);

/// Gives them one version through `options.upgrade`. Where that cannot be done, it leaves them as
/// they are, raises a conflict, and returns the side to take whole.
Result<std::optional<Side>> unify_versions(Three<Snapshot>& worlds, const MergeOptions& options,
                                           ConflictLog& conflicts);

} // namespace stele::detail
