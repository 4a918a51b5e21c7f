#pragma once

#include "snapshot/index/slot_map.hpp"
#include "snapshot/pages/state.hpp"

namespace stele::detail {

inline bool can_be_saved(Entity id) {
    return id && !id.is_local() && id.generation() != Entity::retired;
}

/// How many slots a state uses if it leaves none out, as one that a game made does.
std::size_t dense_slots(const State& state);

/// Who is in each slot of a state, and where its row is in each aspect.
class SlotIndex {
  public:
    struct Place {
        /// In a free slot, that of the next entity.
        std::uint32_t generation = 0;
        /// One more than the index among the state's sections; 0 for nowhere.
        std::uint32_t section = 0;
        std::uint32_t row = 0;
    };
    using Aspects = std::map<std::string, SlotMap<Place>, std::less<>>;

    explicit SlotIndex(const State& state);

    /// Null for a free slot.
    [[nodiscard]] Entity entity_in(std::uint32_t slot) const {
        const Place place = main_.get(slot);
        return place.section == 0 ? Entity() : Entity(slot, place.generation);
    }
    /// That of the entity in a slot, or of the next one.
    [[nodiscard]] std::uint32_t generation(std::uint32_t slot) const {
        return main_.get(slot).generation;
    }
    /// The generation that a free slot gives out next; 0 for one in use.
    [[nodiscard]] std::uint32_t next(std::uint32_t slot) const {
        return entity_in(slot) ? 0 : generation(slot);
    }
    [[nodiscard]] bool alive(Entity entity) const { return find_in(main_, entity).section != 0; }
    [[nodiscard]] Place find(Entity entity, std::string_view aspect) const {
        return find_in(slots_of(aspect), entity);
    }
    /// `find` in two steps, for many entities of one aspect.
    [[nodiscard]] const SlotMap<Place>& slots_of(std::string_view aspect) const;
    static Place find_in(const SlotMap<Place>& slots, Entity entity) {
        const Place place = slots.get(entity.index());
        return place.generation == entity.generation() ? place : Place{};
    }
    /// All but the main one.
    [[nodiscard]] const Aspects& aspects() const { return others_; }

  private:
    SlotMap<Place> main_;
    Aspects others_;
    SlotMap<Place> nowhere_;
};

} // namespace stele::detail
