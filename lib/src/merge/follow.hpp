// Following entities that an earlier merge renumbered.
//
// After a merge has moved a spawn of theirs from 6v0 to 7v0, their branch still edits 6v0. The base
// of the next merge has it there too, so by ids alone ours has turned it into another entity and
// spawned a copy. Files do not record renumbering, so it is told from what the entities hold.
#pragma once

#include "merge/court.hpp"

namespace stele::detail {

/// Gives the base and theirs the ids that ours has for such entities.
Result<void> follow_renumbered(Three<Snapshot>& worlds, Court& court);

/// Gives spawns of theirs the ids under which ours has them already, as it does after a cherry-pick
/// or when each side has merged the other. Returns those that are one entity even if they differ.
Result<std::set<Entity>> follow_spawns(Three<Snapshot>& worlds, Court& court);

} // namespace stele::detail
