#pragma once

#include <stele/detail/hints.hpp>
#include <stele/detail/memory.hpp>
#include <stele/entity.hpp>

#include <array>
#include <cstdint>
#include <cstring>

namespace stele::detail {

/// A record for each slot index, all zero at first. Memory is taken 1,024 records at a time, so
/// a high index costs little and records never move.
class SlotRecords {
  public:
    /// `size` is a multiple of `alignment`.
    SlotRecords(std::size_t size, std::size_t alignment) : size_(size), arena_(alignment) {}

    /// Null, or a record that may still be zero.
    [[nodiscard]] STELE_DETAIL_INLINE std::byte* find(std::uint32_t index) const {
        std::byte* chunk = chunk_with(index);
        return chunk == nullptr ? nullptr : chunk + (index & mask) * size_;
    }
    STELE_DETAIL_INLINE std::byte* make(std::uint32_t index) {
        std::byte* chunk = chunk_with(index);
        return (chunk != nullptr ? chunk : add_chunk(index)) + (index & mask) * size_;
    }

  private:
    static constexpr unsigned shift = 10;
    static constexpr std::uint32_t mask = (1U << shift) - 1;

    [[nodiscard]] STELE_DETAIL_INLINE std::byte* chunk_with(std::uint32_t index) const {
        if (index >> shift < chunks_[0].size()) [[likely]] {
            return chunks_[0][index >> shift];
        }
        const std::size_t local = (index - Entity::first_local_index) >> shift;
        return local < chunks_[1].size() ? chunks_[1][local] : nullptr;
    }

    STELE_DETAIL_NOINLINE std::byte* add_chunk(std::uint32_t index) {
        const bool local = index >= Entity::first_local_index;
        const std::size_t chunk = (local ? index - Entity::first_local_index : index) >> shift;
        if (chunk >= chunks_[local].size()) chunks_[local].resize(chunk + 1);
        std::byte* records = arena_.take(size_ << shift);
        std::memset(records, 0, size_ << shift);
        return chunks_[local][chunk] = records;
    }

    std::size_t size_;
    /// For saved entities, and for local ones.
    std::array<std::vector<std::byte*>, 2> chunks_;
    Arena arena_;
};

/// The same for a plain struct.
template <class T> class SlotArray {
  public:
    [[nodiscard]] STELE_DETAIL_INLINE T get(std::uint32_t index) const {
        const std::byte* record = records_.find(index);
        return record == nullptr ? T{} : *reinterpret_cast<const T*>(record);
    }
    STELE_DETAIL_INLINE T& operator[](std::uint32_t index) {
        return *reinterpret_cast<T*>(records_.make(index));
    }

  private:
    SlotRecords records_{sizeof(T), alignof(T)};
};

} // namespace stele::detail
