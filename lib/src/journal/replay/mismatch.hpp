// What the three ways of comparing two runs share.
#pragma once

#include <stele/replay.hpp>

namespace stele::detail {

/// One run of a tick.
struct RunOfTick {
    RunOfTick(const Snapshot& world, std::span<const Checkpoint> passed)
        : hash(world.hash()), end(world), checkpoints(passed) {}
    /// Of a tick without a stored world.
    explicit RunOfTick(const TickInfo& info) : hash(info.hash), checkpoints(info.checkpoints) {}

    std::uint64_t hash;
    std::optional<Snapshot> end;
    std::span<const Checkpoint> checkpoints;
};

/// Whether those that both have agree. The nth of a label goes with the nth of that label.
bool same_checkpoints(std::span<const Checkpoint> first, std::span<const Checkpoint> second);

/// Sets the comparison's mismatch if the two differ, and its doubts. `same_hashing` is false
/// when a migration has made the hashes of the two runs incomparable.
void compare_runs(Tick tick, const RunOfTick& first, const RunOfTick& second,
                  const DiffFilter& filter, Comparison& found, bool same_hashing = true);

/// Such as `tick 5, at the checkpoint "move", after "steer"`.
std::string place_of(const Mismatch& found);

} // namespace stele::detail
