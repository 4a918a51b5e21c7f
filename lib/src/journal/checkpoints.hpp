// The rows of checkpoints. Their worlds are deltas that lead back from their own tick's end, so
// they need no other tick and no other tick needs them.
#pragma once

#include "journal/tables.hpp"

#include <stele/step.hpp>

namespace stele::detail {

struct CheckpointRow {
    Tick tick = 0;
    Bytes list{};
    std::uint64_t data_size = 0;
    std::uint64_t data_checksum = 0;
};

struct PackedCheckpoints {
    Bytes list;
    Bytes data;
};

/// A world of another schema than `end` is kept only as its hash.
Result<PackedCheckpoints> pack_checkpoints(std::span<const Checkpoint> checkpoints,
                                           const Snapshot& end, Footprint& footprint);
Result<void> write_checkpoints(Database& database, Tick tick, ByteView list, ByteView data);

Result<CheckpointRow> read_checkpoint_row(Database& database, Tick tick);
Result<void> with_checkpoint_data(Database& database, const CheckpointRow& row, UseBytes use);
/// Without their worlds.
Result<std::vector<Checkpoint>> list_checkpoints(const CheckpointRow& row);
Result<std::vector<Checkpoint>> read_checkpoints(Database& database, const CheckpointRow& row,
                                                 const Snapshot& end, Checks& checks);

} // namespace stele::detail
