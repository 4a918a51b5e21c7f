#pragma once

#include <stele/detail/hints.hpp>
#include <stele/detail/memory.hpp>
#include <stele/entity.hpp>

#include <array>
#include <cstdint>
#include <cstring>

namespace stele::detail {

/// A record for each slot index, all zero at first. Memory is taken `2^Shift` records at a time, so
/// a high index costs little and records never move.
template <unsigned Shift> class SlotRecords {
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

    /// No saved entity's index from here up has a record.
    [[nodiscard]] std::size_t end() const { return chunks_[0].size() << Shift; }

    /// Each index that has a record, ascending. `visit` must make no new one.
    template <class Visit> void each_index(const Visit& visit) const {
        for (const bool local : {false, true}) {
            for (std::size_t chunk = 0; chunk < chunks_[local].size(); ++chunk) {
                const std::size_t first =
                    (local ? Entity::first_local_index : 0) + (chunk << Shift);
                for (std::size_t i = 0; chunks_[local][chunk] != nullptr && i <= mask; ++i) {
                    visit(static_cast<std::uint32_t>(first + i));
                }
            }
        }
    }

  private:
    static constexpr std::uint32_t mask = (1U << Shift) - 1;

    [[nodiscard]] STELE_DETAIL_INLINE std::byte* chunk_with(std::uint32_t index) const {
        if (index >> Shift < chunks_[0].size()) [[likely]] {
            return chunks_[0][index >> Shift];
        }
        const std::size_t local = (index - Entity::first_local_index) >> Shift;
        return local < chunks_[1].size() ? chunks_[1][local] : nullptr;
    }

    STELE_DETAIL_NOINLINE std::byte* add_chunk(std::uint32_t index) {
        const bool local = index >= Entity::first_local_index;
        const std::size_t chunk = (local ? index - Entity::first_local_index : index) >> Shift;
        if (chunk >= chunks_[local].size()) chunks_[local].resize(chunk + 1);
        std::byte* records = arena_.take(size_ << Shift);
        std::memset(records, 0, size_ << Shift);
        return chunks_[local][chunk] = records;
    }

    std::size_t size_;
    /// For saved entities, and for local ones.
    std::array<std::vector<std::byte*>, 2> chunks_;
    Arena arena_;
};

/// The same for a plain struct.
template <class T, unsigned Shift = 10> class SlotArray {
  public:
    [[nodiscard]] STELE_DETAIL_INLINE T get(std::uint32_t index) const {
        const std::byte* record = records_.find(index);
        return record == nullptr ? T{} : *reinterpret_cast<const T*>(record);
    }
    STELE_DETAIL_INLINE T& operator[](std::uint32_t index) {
        return *reinterpret_cast<T*>(records_.make(index));
    }
    STELE_DETAIL_INLINE void prefetch(std::uint32_t index) const {
        STELE_DETAIL_PREFETCH(records_.find(index));
    }
    template <class Visit> void each_index(const Visit& visit) const { records_.each_index(visit); }

  private:
    SlotRecords<Shift> records_{sizeof(T), alignof(T)};
};

} // namespace stele::detail
