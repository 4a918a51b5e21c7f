// Which entity of each world is which, before a merge and in its result.
#pragma once

#include "transform/merge/conflict_log.hpp"

#include <set>

namespace stele::detail {

/// Renumbers the worlds, so that an entity of the base has one id in all three and nothing else has
/// that id. Returns the spawns of ours that are one entity with a spawn of theirs of the same id.
Result<std::set<Entity>> match_entities(Three<Snapshot>& worlds, const MergeOptions& options,
                                        ConflictLog& conflicts);

/// `renumber`, after which each entity still has its origins.
Result<void> renumber_with_origins(Snapshot& world, const IdMap& ids);
/// The same for a world that `ids` have made of `before`.
Snapshot with_moved_origins(const Snapshot& world, const Snapshot& before, const IdMap& ids);

/// `merged`, with the origins that its entities have in the sides, which have its ids. `stays`
/// says who is alive in it, so that it needs no index.
Snapshot with_merged_origins(const Snapshot& merged, FunctionRef<bool(Entity)> stays,
                             const Three<Snapshot>& worlds, const MergeOptions& options);

} // namespace stele::detail
