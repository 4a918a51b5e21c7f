// Raw memory. All of it comes from `operator new`, so a game that replaces that sees it all.
#pragma once

#include <stele/detail/hints.hpp>

#include <cstddef>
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

/// Uninitialised memory. Where the system has huge pages, a big block asks for them.
AlignedBytes allocate(std::size_t size, std::size_t alignment);

/// A vector of plain structs that start as zero bytes, in such memory. Unlike `std::vector`, it
/// knows its size without a division.
template <class T> class BigArray {
    static_assert(std::is_trivially_copyable_v<T>);

  public:
    BigArray() = default;
    explicit BigArray(std::size_t size) { grow_to(size); }
    BigArray(BigArray&& other) noexcept { *this = std::move(other); }
    BigArray& operator=(BigArray&& other) noexcept {
        std::swap(memory_, other.memory_);
        std::swap(size_, other.size_);
        std::swap(capacity_, other.capacity_);
        return *this;
    }
    ~BigArray() = default;

    [[nodiscard]] std::size_t size() const { return size_; }
    [[nodiscard]] const T* data() const { return reinterpret_cast<const T*>(memory_.get()); }
    T& operator[](std::size_t i) { return reinterpret_cast<T*>(memory_.get())[i]; }
    const T& operator[](std::size_t i) const {
        return reinterpret_cast<const T*>(memory_.get())[i];
    }

    /// At least its present size.
    STELE_DETAIL_INLINE void grow_to(std::size_t size) {
        if (size > capacity_) reallocate(size > capacity_ * 2 ? size : capacity_ * 2);
        if (size == size_) return;
        std::memset(memory_.get() + size_ * sizeof(T), 0, (size - size_) * sizeof(T));
        size_ = size;
    }
    STELE_DETAIL_INLINE void grow_by_one() {
        if (size_ == capacity_) reallocate(capacity_ * 2 + 1);
        (*this)[size_++] = T{};
    }

  private:
    STELE_DETAIL_NOINLINE void reallocate(std::size_t capacity) {
        AlignedBytes memory = allocate(capacity * sizeof(T), alignof(T));
        if (size_ != 0) std::memcpy(memory.get(), memory_.get(), size_ * sizeof(T));
        memory_ = std::move(memory);
        capacity_ = capacity;
    }

    AlignedBytes memory_;
    std::size_t size_ = 0;
    std::size_t capacity_ = 0;
};

/// Many small pieces that are all freed together.
class Arena {
  public:
    explicit Arena(std::size_t alignment) : alignment_(alignment) {}

    /// `size` is a multiple of the alignment.
    std::byte* take(std::size_t size) {
        if (size > size_ - used_) add_slab(size);
        used_ += size;
        return slabs_.back().get() + (used_ - size);
    }

  private:
    void add_slab(std::size_t least);

    std::size_t alignment_;
    std::vector<AlignedBytes> slabs_;
    /// Of the last slab.
    std::size_t size_ = 0;
    std::size_t used_ = 0;
};

} // namespace stele::detail
