#pragma once

#include <algorithm>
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
        const std::size_t chunk = index >> Shift;
        if (chunk >= chunks_.size() || chunks_[chunk] == nullptr) return nullptr;
        return chunks_[chunk] + (index & mask) * size_;
    }

    std::byte* make(std::uint32_t index) {
        const std::size_t chunk = index >> Shift;
        if (chunk >= chunks_.size()) chunks_.resize(chunk + 1);
        if (chunks_[chunk] == nullptr) {
            chunks_[chunk] = owned_.emplace_back(allocate(size_ << Shift, alignment_)).get();
            std::memset(chunks_[chunk], 0, size_ << Shift);
        }
        return chunks_[chunk] + (index & mask) * size_;
    }

    /// No index from here up has a record.
    [[nodiscard]] std::size_t end() const { return chunks_.size() << Shift; }

  private:
    static constexpr std::uint32_t mask = (1U << Shift) - 1;
    std::size_t size_;
    std::size_t alignment_;
    std::vector<std::byte*> chunks_;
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

  private:
    SlotRecords<Shift> records_{sizeof(T), alignof(T)};
};

} // namespace stele::detail
