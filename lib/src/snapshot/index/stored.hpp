// A snapshot's values by type, where they lie.
#pragma once

#include "snapshot/pages/state.hpp"

#include <functional>

namespace stele::detail {

using Entities = std::vector<Entity>;

/// The target is null except for a pair, and the owner is null for a resource or an unread event.
using VisitStored = FunctionRef<Result<void>(Entity owner, Entity target, Cell value)>;

/// In the order of the snapshot, until `visit` fails. A tag's cell points nowhere.
Result<void> each_stored(const State& state, const Declaration& type, VisitStored visit);

/// Those that have a component or are sources of a relation; for a resource, null.
Entities holders_of(const Snapshot& snapshot, const Declaration& type);

/// `Snapshot::sources`, or none if the snapshot has no such relation.
Entities sources_in(const Snapshot& snapshot, std::string_view relation, Entity target);

/// A source's targets, or none if the snapshot has no such relation. It reads no payload.
Entities targets_in(const Snapshot& snapshot, std::string_view relation, Entity source);

/// Gives the payload at a position among a source's pairs, as `Snapshot::pairs` does. The snapshot
/// must outlive it.
using PayloadReader = std::function<Value(std::size_t position)>;
PayloadReader payloads_in(const Snapshot& snapshot, const Declaration& relation, Entity source);

} // namespace stele::detail
