// The look-ups that a snapshot does not store, because they follow from its pages. Building them is
// also how the validator learns that they do.
#pragma once

#include "snapshot/slot_map.hpp"
#include "snapshot/state.hpp"

namespace stele::detail {

/// How many slots a state uses if it leaves none out, as one that a game made does.
std::size_t dense_slots(const State& state);

/// Where each entity's row is, in each aspect.
class Places {
  public:
    struct Place {
        std::uint32_t generation = 0;
        /// One more than the index among the state's sections; 0 for nowhere.
        std::uint32_t section = 0;
        std::uint32_t row = 0;
    };
    using Aspects = std::map<std::string, SlotMap<Place>, std::less<>>;

    static Result<Places> of(const State& state);

    [[nodiscard]] bool in_use(std::uint32_t slot) const { return main_.get(slot).section != 0; }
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
    STELE_DETAIL_INLINE void prefetch(Entity entity) const { main_.prefetch(entity.index()); }
    void set_free(Entity next) { main_[next.index()].generation = next.generation(); }
    /// Whether the handle's slot has gone beyond it. A free slot's generation is known only from
    /// `set_free`.
    [[nodiscard]] bool is_past(Entity entity) const {
        return entity.generation() < main_.get(entity.index()).generation;
    }
    /// All but the main one.
    [[nodiscard]] const Aspects& aspects() const { return others_; }

  private:
    SlotMap<Place> main_;
    Aspects others_;
    SlotMap<Place> nowhere_;
};

/// The reverse side of one relation.
class SourceLists {
  public:
    static Result<SourceLists> of(const Section& pairs);
    /// Of all the pairs of some targets, in the order of their column.
    static Result<SourceLists> of(std::vector<PairHead> heads, const std::string& name);

    /// The target must be alive.
    [[nodiscard]] std::vector<Entity> sources(Entity target) const;

  private:
    // Pairs are numbered from 1.
    struct Link {
        Entity source;
        std::uint32_t next = 0;
    };
    SlotMap<std::uint32_t> first_;
    std::vector<Link> links_;
};

} // namespace stele::detail
