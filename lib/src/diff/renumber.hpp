#pragma once

#include "diff/revision.hpp"
#include "snapshot/slot_map.hpp"

namespace stele::detail {

/// Who is in each slot of a world.
class Occupants {
  public:
    explicit Occupants(const Snapshot& snapshot);

    /// Null for a free slot.
    [[nodiscard]] Entity in(std::uint32_t index) const { return tenants_.get(index); }
    /// The generation that a free slot gives out next.
    [[nodiscard]] std::uint32_t next(std::uint32_t index) const {
        return generation_of(free_, index);
    }
    /// The one after the last dead handle of the slot that the world mentions.
    [[nodiscard]] std::uint32_t past_mentions(std::uint32_t index) const {
        return generation_of(mentioned_, index);
    }
    [[nodiscard]] const Generations& free() const { return free_; }

  private:
    SlotMap<Entity> tenants_;
    Generations free_;
    Generations mentioned_;
};

/// Gives out the lowest slots that are free in several worlds, at generations that none has seen.
class FreshIds {
  public:
    /// The worlds must outlive it.
    explicit FreshIds(std::vector<const Occupants*> worlds) : worlds_(std::move(worlds)) {}
    Entity take();

  private:
    std::vector<const Occupants*> worlds_;
    std::uint32_t index_ = 0;
};

/// Gives a world other ids, also in every handle, pair and event. No two may end in one slot.
/// Lists whose order is only layout still ascend if they did.
Result<void> renumber(Snapshot& snapshot, IdMap ids);

} // namespace stele::detail
