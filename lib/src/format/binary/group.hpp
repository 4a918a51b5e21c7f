// What the writer and the reader of blocks share.
//
// A block is a piece of the directory, then groups. A group is a run of pages with one row layout:
// their sizes, then their rows as byte planes (the first byte of every row, then the second...),
// then their heaps.
#pragma once

#include "base/parallel.hpp"
#include "format/binary/blocks.hpp"

#include <stele/detail/memory.hpp>

#include <algorithm>
#include <cstdlib>
#include <new>

namespace stele::detail {

/// No group begins after this many bytes of a block.
inline constexpr std::size_t block_goal = std::size_t{2} << 20;

/// Wider rows are mostly arrays, whose likeness lies within a row, so they stay as they are.
constexpr bool has_planes(std::size_t stride) { return stride > 1 && stride <= 128; }

/// Rows to byte planes and back: byte `b` of row `r` lies at `b * plane_size + r`.
struct RowLayout {
    std::size_t count;
    std::size_t stride;
    /// At least `count`.
    std::size_t plane_size;
};

void to_planes(std::byte* planes, const std::byte* rows, RowLayout layout);
void from_planes(std::byte* rows, const std::byte* planes, RowLayout layout);

/// Whether a good part of these bytes is in no order, and a sample shows no long repeat other than
/// runs of one byte.
bool is_noise(ByteView planes);

/// See `OutgoingPage::index_words`.
template <class Visit> void each_index_word(std::uint32_t words, const Visit& visit) {
    for (; words != 0; words &= words - 1) {
        visit(static_cast<std::size_t>(std::countr_zero(words)) * 4);
    }
}

/// Uninitialised memory that serves one block after another.
class Buffer {
  public:
    /// What it held is lost.
    void make_room(std::size_t size) {
        if (size <= size_ && memory_ != nullptr) return;
        memory_.reset();
        // Most blocks are a little over the goal.
        size_ = size < block_goal ? size : std::max(size, block_goal + block_goal / 16);
        memory_ = allocate(size_, 64);
    }
    [[nodiscard]] std::byte* data() const { return memory_.get(); }

  private:
    AlignedBytes memory_;
    std::size_t size_ = 0;
};

/// For when zstd finds none.
[[noreturn]] inline void out_of_memory() {
#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
    throw std::bad_alloc();
#else
    std::abort();
#endif
}

} // namespace stele::detail
