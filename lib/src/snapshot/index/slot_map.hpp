#pragma once

#include <stele/detail/memory.hpp>

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

namespace stele::detail {

/// A `T` for each slot index, all zero at first. The indices come from files, and a snapshot has
/// one of these for each aspect and relation, so unlike a `SlotArray` it stays small however they
/// are scattered. Records never move.
template <class T> class SlotMap {
  public:
    SlotMap() = default;
    /// The first `dense` indices get their records at once, and are much quicker.
    explicit SlotMap(std::size_t dense) : dense_(dense) {}

    [[nodiscard]] T get(std::uint32_t index) const {
        return index < dense_.size() ? dense_[index] : get_sparse(index);
    }
    T& operator[](std::uint32_t index) {
        return index < dense_.size() ? dense_[index] : make_sparse(index);
    }
    STELE_DETAIL_INLINE void prefetch(std::uint32_t index) const {
        if (index < dense_.size()) STELE_DETAIL_PREFETCH(&dense_[index]);
    }

  private:
    [[nodiscard]] STELE_DETAIL_NOINLINE T get_sparse(std::uint32_t index) const {
        const std::size_t top = index / per_branch;
        if (top >= branches_.size() || branches_[top] == nullptr) return T{};
        const std::unique_ptr<Twig>& twig = (*branches_[top])[index % per_branch / per_twig];
        return twig == nullptr ? T{} : (*twig)[index % per_twig];
    }

    STELE_DETAIL_NOINLINE T& make_sparse(std::uint32_t index) {
        const std::size_t top = index / per_branch;
        if (top >= branches_.size()) branches_.resize(top + 1);
        if (branches_[top] == nullptr) branches_[top] = std::make_unique<Branch>();
        std::unique_ptr<Twig>& twig = (*branches_[top])[index % per_branch / per_twig];
        if (twig == nullptr) twig = std::make_unique<Twig>();
        return (*twig)[index % per_twig];
    }

    static constexpr std::uint32_t per_twig = 64;
    static constexpr std::uint32_t per_branch = per_twig * 512;
    using Twig = std::array<T, per_twig>;
    using Branch = std::array<std::unique_ptr<Twig>, per_branch / per_twig>;

    BigArray<T> dense_;
    std::vector<std::unique_ptr<Branch>> branches_;
};

} // namespace stele::detail
