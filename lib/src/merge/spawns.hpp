// Giving the spawns of both sides ids that can live in one world. No handle that either side knows
// as dead may come alive.
#pragma once

#include "merge/court.hpp"

namespace stele::detail {

/// Renumbers the sides, so that a spawn has the same id on both only if it is the same entity: if
/// it is `united`, or if the two are identical under `schema`.
Result<void> separate_spawns(Three<Snapshot>& worlds, const Schema& schema,
                             const std::set<Entity>& united, Court& court);

/// Makes room for entities that are `spared` although a side despawned them, by renumbering either
/// what that side put in their slots or themselves. Returns whether it changed anything.
Result<bool> make_room(Three<Snapshot>& worlds, std::map<Entity, Side>& spared, Court& court);

} // namespace stele::detail
