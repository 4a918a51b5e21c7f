// The last blocks of a .stele file, which hold its origins.
#pragma once

#include "format/binary/blocks.hpp"
#include "snapshot/index/origins.hpp"

namespace stele::detail {

// `entities` is the size of the world, which `limits` have allowed.

/// Refuses what `read_origins` would. No blocks if there are no origins.
Result<std::vector<Block>> write_origins(const Origins& origins, std::uint64_t entities,
                                         const Limits& limits, Threads threads);
Result<Origins> read_origins(std::span<const StoredBlock> blocks, std::uint64_t entities,
                             const Limits& limits, Threads threads);

} // namespace stele::detail
