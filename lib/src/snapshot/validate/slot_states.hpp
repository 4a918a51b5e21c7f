#pragma once

#include "snapshot/index/slot_map.hpp"
#include "snapshot/pages/state.hpp"

namespace stele::detail {

/// Who is alive in a state, and the generation of each free slot. Pairs lead all over it, so it has
/// only two bytes for a slot, and stays in the cache far longer than a `SlotIndex`.
class SlotStates {
  public:
    /// Building it is how the validator learns that the ids agree. No slot has a mark.
    static Result<SlotStates> of(const State& state);

    [[nodiscard]] STELE_DETAIL_INLINE bool alive(Entity entity) const {
        return (states_.get(entity.index()) | marked) == (low_bits(entity) | living | marked) &&
               has_high_bits(entity);
    }
    /// That of the entity in a slot, or of the next one.
    [[nodiscard]] std::uint32_t generation(std::uint32_t slot) const {
        const std::uint32_t low = states_.get(slot) & high;
        return low < high ? low : high_.get(slot);
    }
    STELE_DETAIL_INLINE void prefetch(Entity entity) const { states_.prefetch(entity.index()); }

    /// The entity must be alive. False if it had a mark already.
    STELE_DETAIL_INLINE bool mark(Entity entity) {
        std::uint16_t& state = states_[entity.index()];
        const bool had_none = (state & marked) == 0;
        state |= marked;
        return had_none;
    }
    /// False unless the entity is alive and had a mark.
    STELE_DETAIL_INLINE bool unmark(Entity entity) {
        if (states_.get(entity.index()) != (low_bits(entity) | living | marked) ||
            !has_high_bits(entity)) {
            return false;
        }
        states_[entity.index()] ^= marked;
        return true;
    }

  private:
    static constexpr std::uint16_t living = 0x8000;
    static constexpr std::uint16_t marked = 0x4000;
    /// The other bits hold the generation, or this if it is in `high_`.
    static constexpr std::uint16_t high = 0x3FFF;

    static std::uint32_t low_bits(Entity id) {
        return id.generation() < high ? id.generation() : high;
    }

    /// Whether the rest of its generation agrees, given that `low_bits` do.
    [[nodiscard]] STELE_DETAIL_INLINE bool has_high_bits(Entity id) const {
        return id.generation() < high || high_.get(id.index()) == id.generation();
    }

    bool add(Entity id, std::uint16_t flags);
    Result<void> add_table(const Section& table);

    SlotMap<std::uint16_t> states_;
    SlotMap<std::uint32_t> high_;
};

} // namespace stele::detail
