// Pages to zstd blocks and back. Each block stands alone, so that they can be worked on in any
// order.
#pragma once

#include "base/threads.hpp"
#include "snapshot/pages/column.hpp"

#include <stele/limits.hpp>

namespace stele::detail {

/// No block is bigger before compression, so no reader has to allocate more on a file's word.
inline constexpr std::size_t max_block_bytes = std::size_t{1} << 30;

struct OutgoingPage {
    PageRef page;
    /// Bit `i` says that the 32-bit word `i` of each row is an entity's index, which compresses
    /// better as its distance from the row before.
    std::uint32_t index_words = 0;
};

struct Block {
    std::size_t raw_size = 0;
    Bytes stored;
};

struct Outgoing {
    /// Opaque here.
    Bytes directory;
    std::vector<OutgoingPage> pages;
};

/// A block as it lies in a file.
struct StoredBlock {
    std::uint64_t raw_size = 0;
    ByteView stored;
};

/// Each page is let go once its block is made.
std::vector<Block> write_blocks(Outgoing content, Threads threads = {});

using TakeBlock = FunctionRef<Result<void>(const StoredBlock&)>;

/// The same, but each block goes to `take` as soon as those before it have, on any of the threads.
/// `check` is the first job, so it runs beside the others or before them. A failure of either ends
/// the work, and that of `check` counts first.
Result<void> stream_blocks(Outgoing content, Threads threads, FunctionRef<Result<void>()> check,
                           TakeBlock take);
/// How many that will make.
std::size_t count_blocks(Outgoing& content);

/// Each block after its two sizes, for where no header lists them; and the reverse.
Bytes join_blocks(std::span<const Block> blocks);
std::vector<StoredBlock> blocks_in(ByteView data);

/// What blocks hold, in their order.
struct Unpacked {
    Bytes directory;
    std::vector<PageRef> pages;
};

/// Blocks that say they are past the limits are refused before any is decompressed.
Result<Unpacked> read_blocks(std::span<const StoredBlock> blocks, const Limits& limits,
                             Threads threads);

} // namespace stele::detail
