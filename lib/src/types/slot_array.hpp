#pragma once

#include <stele/entity.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <new>
#include <vector>

namespace stele::detail {

struct AlignedDelete {
    std::size_t alignment = 1;
    void operator()(std::byte* memory) const {
        ::operator delete(memory, std::align_val_t{alignment});
    }
};
using AlignedBytes = std::unique_ptr<std::byte[], AlignedDelete>;

/// Uninitialised memory.
inline AlignedBytes allocate(std::size_t size, std::size_t alignment) {
    return {static_cast<std::byte*>(::operator new(size, std::align_val_t{alignment})),
            {alignment}};
}

/// A record for each slot index, all zero at first. Memory is taken `2^Shift` records at a time, so
/// a high index costs little and records never move.
template <unsigned Shift> class SlotRecords {
  public:
    SlotRecords(std::size_t size, std::size_t alignment)
        : size_(size), alignment_(std::max(alignment, alignof(void*))) {}

    /// Null, or a record that may still be zero.
    [[nodiscard]] std::byte* find(std::uint32_t index) const {
        const std::vector<std::byte*>& chunks = chunks_[is_local(index)];
        const std::size_t chunk = chunk_of(index);
        if (chunk >= chunks.size() || chunks[chunk] == nullptr) return nullptr;
        return chunks[chunk] + (index & mask) * size_;
    }

    std::byte* make(std::uint32_t index) {
        std::vector<std::byte*>& chunks = chunks_[is_local(index)];
        const std::size_t chunk = chunk_of(index);
        if (chunk >= chunks.size()) chunks.resize(chunk + 1);
        if (chunks[chunk] == nullptr) {
            chunks[chunk] = owned_.emplace_back(allocate(size_ << Shift, alignment_)).get();
            std::memset(chunks[chunk], 0, size_ << Shift);
        }
        return chunks[chunk] + (index & mask) * size_;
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
    static bool is_local(std::uint32_t index) { return index >= Entity::first_local_index; }
    static std::size_t chunk_of(std::uint32_t index) {
        return (is_local(index) ? index - Entity::first_local_index : index) >> Shift;
    }

    std::size_t size_;
    std::size_t alignment_;
    /// For saved entities, and for local ones.
    std::array<std::vector<std::byte*>, 2> chunks_;
    std::vector<AlignedBytes> owned_;
};

/// The same for a plain struct.
template <class T, unsigned Shift = 10> class SlotArray {
  public:
    [[nodiscard]] T get(std::uint32_t index) const {
        const std::byte* record = records_.find(index);
        return record == nullptr ? T{} : *reinterpret_cast<const T*>(record);
    }
    T& operator[](std::uint32_t index) { return *reinterpret_cast<T*>(records_.make(index)); }
    template <class Visit> void each_index(const Visit& visit) const { records_.each_index(visit); }

  private:
    SlotRecords<Shift> records_{sizeof(T), alignof(T)};
};

} // namespace stele::detail
