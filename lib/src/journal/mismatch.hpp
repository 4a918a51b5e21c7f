// What the three ways of comparing two runs share.
#pragma once

#include <stele/replay.hpp>

namespace stele::detail {

/// One run of a tick.
struct RunOfTick {
    Snapshot end;
    std::span<const Checkpoint> checkpoints;
};

/// Whether those that both have agree. The nth of a label goes with the nth of that label.
bool same_checkpoints(std::span<const Checkpoint> first, std::span<const Checkpoint> second);

/// A filter cannot see into a checkpoint without its worlds, so then that is passed over.
std::optional<Mismatch> find_mismatch(Tick tick, const RunOfTick& first, const RunOfTick& second,
                                      const DiffFilter& filter);

} // namespace stele::detail
