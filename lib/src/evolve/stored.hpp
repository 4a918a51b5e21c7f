// A snapshot's values by type, where they lie.
#pragma once

#include "snapshot/draft.hpp"

namespace stele::detail {

/// The target is null except for a pair, and the owner is null for a resource or an unread event.
using VisitStored = FunctionRef<Result<void>(Entity owner, Entity target, Cell value)>;

/// In the order of the snapshot, until `visit` fails. A tag's cell points nowhere.
Result<void> each_stored(const State& state, const Declaration& type, VisitStored visit);

/// Gives the order of one target's sources; those that the pile lacks are passed over.
void order_sources(Pile& pile, Entity target, std::vector<Entity> sources);

} // namespace stele::detail
