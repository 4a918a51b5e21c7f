// Which relation types a slot may have pairs of, at either end, so that a despawn need not ask
// hundreds. Each bit of a slot's mask stands for a run of types, and is cleared only by a despawn.
// With few types no masks are kept, since asking them all is quicker.
#pragma once

#include "world/relations/live_relation.hpp"

#include <algorithm>
#include <bit>

namespace stele::detail {

class RelationMask {
  public:
    using Bits = std::uint64_t;

    /// The world's relations, in the order of their names. They must stay where they are.
    void assign_bits(std::span<LiveRelation* const> relations) {
        relations_ = relations;
        run_ = relations.size() <= few ? 0 : (relations.size() + 63) / 64;
        for (std::size_t i = 0; i < relations.size(); ++i) {
            relations[i]->set_mask_bit(run_ == 0 ? 0 : Bits{1} << (i / run_));
        }
    }

    void set(std::uint32_t slot, Bits bit) { masks_[slot] |= bit; }
    [[nodiscard]] Bits of(Entity entity) const {
        return run_ == 0 ? 0 : masks_.get(entity.index());
    }
    /// For an entity whose pairs are about to go. Returns what it had.
    Bits take(Entity entity) {
        return of(entity) == 0 ? 0 : std::exchange(masks_[entity.index()], 0);
    }

    /// At least the relations of `mask`, in their order.
    template <class Visit> STELE_DETAIL_INLINE void each(Bits mask, const Visit& visit) const {
        if (run_ == 0) {
            for (LiveRelation* relation : relations_) visit(*relation);
        }
        for (; mask != 0; mask &= mask - 1) {
            const std::size_t first = static_cast<std::size_t>(std::countr_zero(mask)) * run_;
            const std::size_t end = std::min(first + run_, relations_.size());
            for (std::size_t i = first; i < end; ++i) visit(*relations_[i]);
        }
    }

  private:
    static constexpr std::size_t few = 12;

    std::span<LiveRelation* const> relations_;
    /// How many types share a bit; 0 when no masks are kept.
    std::size_t run_ = 0;
    SlotArray<Bits> masks_;
};

} // namespace stele::detail
