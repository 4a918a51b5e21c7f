// A record for each slot index, in memory that follows how many are in use.
//
// The slots go in ranges of 1,024. A range with few records keeps them in a short sorted list, and
// any other has an array of them all. A record of zero bytes is the same as none.
#pragma once

#include <stele/detail/memory.hpp>
#include <stele/detail/page_marks.hpp>
#include <stele/entity.hpp>

#include <array>

namespace stele::detail {

/// Pieces of one size that are no longer in use. Each starts with a pointer to the next.
class FreeList {
  public:
    /// `size` has room for a pointer.
    STELE_DETAIL_INLINE std::byte* take(Arena& arena, std::size_t size) {
        std::byte* piece = first_;
        if (piece == nullptr) return arena.take(size);
        std::memcpy(&first_, piece, sizeof first_);
        return piece;
    }
    STELE_DETAIL_INLINE void give(void* piece) {
        std::memcpy(piece, &first_, sizeof first_);
        first_ = static_cast<std::byte*>(piece);
    }

  private:
    std::byte* first_ = nullptr;
};

class SparseRecords {
  public:
    /// `size` is 4, 8, or a larger multiple of 8.
    explicit SparseRecords(std::size_t size) : size_(size) {}

    /// Null, or a record that may be zero. It starts with a `T`, and is no longer if `Whole`.
    template <class T, bool Whole = true>
    [[nodiscard]] STELE_DETAIL_INLINE T* find(std::uint32_t index) const {
        if (index / page_rows < ranges_[0].size()) [[likely]] {
            std::byte* range = ranges_[0][index / page_rows];
            if (is_array(range)) [[likely]] {
                return element<T, Whole>(range, index);
            }
            if (range == nullptr) return nullptr;
        } else if (index < Entity::first_local_index) {
            return nullptr;
        }
        return reinterpret_cast<T*>(search(index));
    }
    /// The same for a record that is not zero.
    template <class T, bool Whole = true>
    [[nodiscard]] STELE_DETAIL_INLINE T& known(std::uint32_t index) const {
        if (index < Entity::first_local_index) [[likely]] {
            std::byte* range = ranges_[0][index / page_rows];
            if (is_array(range)) [[likely]] {
                return *element<T, Whole>(range, index);
            }
        }
        return *reinterpret_cast<T*>(search(index));
    }
    /// Null unless it is a saved entity's slot, in a range that has an array.
    template <class T, bool Whole = true>
    [[nodiscard]] STELE_DETAIL_INLINE T* in_array(std::uint32_t index) const {
        if (index / page_rows >= ranges_[0].size()) return nullptr;
        std::byte* range = ranges_[0][index / page_rows];
        return is_array(range) ? element<T, Whole>(range, index) : nullptr;
    }
    /// If the slot had no record, those of other slots may move.
    template <class T, bool Whole = true> STELE_DETAIL_INLINE T& make(std::uint32_t index) {
        if (T* record = in_array<T, Whole>(index)) [[likely]] {
            return *record;
        }
        return *reinterpret_cast<T*>(insert(index));
    }
    template <class T> [[nodiscard]] STELE_DETAIL_INLINE T get(std::uint32_t index) const {
        const T* record = find<T>(index);
        return record == nullptr ? T{} : *record;
    }
    STELE_DETAIL_INLINE void prefetch(std::uint32_t index) const {
        if (index / page_rows >= ranges_[0].size()) return;
        std::byte* range = ranges_[0][index / page_rows];
        STELE_DETAIL_PREFETCH(is_array(range) ? (element<std::byte, false>(range, index)) : range);
    }

    /// No saved entity's index from here up has a record.
    [[nodiscard]] std::size_t end() const { return ranges_[0].size() * page_rows; }

    /// Calls `visit(index, record)` for each record of a range, ascending. It must make no new one.
    template <class Visit>
    STELE_DETAIL_INLINE void each_in(std::size_t range, const Visit& visit) const {
        const Records held = records_of(range);
        for (std::size_t i = 0; i < held.count; ++i) {
            const std::size_t offset = held.offsets == nullptr ? i : held.offsets[i];
            visit(static_cast<std::uint32_t>(range * page_rows + offset), held.first + i * size_);
        }
    }
    /// The same for all ranges.
    template <class Visit> void each(const Visit& visit) const {
        for (std::size_t i = 0; i < ranges_[0].size(); ++i) each_in(i, visit);
        for (std::size_t i = 0; i < ranges_[1].size(); ++i) each_in(first_local_range + i, visit);
    }

  private:
    static constexpr std::size_t first_local_range = Entity::first_local_index / page_rows;

    struct Records {
        std::byte* first = nullptr;
        std::size_t count = 0;
        /// Of each one's slot within the range. Null for an array.
        std::uint16_t* offsets = nullptr;
    };
    struct ShortList;

    STELE_DETAIL_INLINE static bool is_array(const std::byte* range) {
        return (reinterpret_cast<std::uintptr_t>(range) & 1) != 0;
    }
    template <class T, bool Whole>
    STELE_DETAIL_INLINE T* element(std::byte* range, std::uint32_t index) const {
        // NOLINTNEXTLINE(bugprone-sizeof-expression): a record may be a pointer
        return reinterpret_cast<T*>(range - 1 + index % page_rows * (Whole ? sizeof(T) : size_));
    }
    [[nodiscard]] STELE_DETAIL_PURE Records records_of(std::size_t range) const noexcept;
    [[nodiscard]] STELE_DETAIL_PURE std::byte* search(std::uint32_t index) const noexcept;
    std::byte* insert(std::uint32_t index);
    [[nodiscard]] std::uint32_t longest_list() const;
    /// Whether it has more records than a list holds. The next range then starts as an array.
    [[nodiscard]] bool is_crowded(const std::byte* range) const;
    std::byte* make_array();
    /// Takes a range whose list is full or missing, and gives one with room.
    std::byte* with_room(std::byte* range);

    /// For saved entities, and for local ones. Each is null, a `ShortList`, or an array's address
    /// plus one.
    std::array<BigArray<std::byte*>, 2> ranges_;
    std::size_t size_;
    Arena arena_{8};
    /// Short lists, by the logarithm of their capacity.
    std::array<FreeList, 7> spare_;
};

} // namespace stele::detail
