// What the rest of the library asks of a world or a bridge, beyond the public `WorldRef`.
#pragma once

#include <stele/jobs.hpp>
#include <stele/tick.hpp>
#include <stele/world_ref.hpp>

namespace stele::detail {

Context context_of(ConstWorldRef world);
/// Null if it has none.
JobSystem* jobs_of(ConstWorldRef world);
/// The schema that its snapshots have.
const Schema& described_schema(ConstWorldRef world);

/// `full_snapshot` for a save, to which a value that cannot be saved is an error and no misuse.
Result<Snapshot> snapshot_to_save(ConstWorldRef world);
/// The same, without copying the columns that are already their pages. Neither the result nor any
/// part of it may outlast the next change to the world.
Result<Snapshot> borrowed_snapshot(ConstWorldRef world);

/// As `World::evolve`, and brings the inputs that led there up to date too.
Result<Snapshot> evolve_tick(ConstWorldRef world, const Snapshot& snapshot,
                             std::vector<RecordedInput>& inputs);

} // namespace stele::detail
