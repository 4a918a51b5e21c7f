// Ending entities, in three steps: find every victim; tell the observers, while all are whole; take
// them out. So a despawn that has to be refused is refused before anything has changed.
#pragma once

#include "world/involvement.hpp"

namespace stele::detail {

class Despawner {
  public:
    explicit Despawner(Core& core) : core_(core) {}

    /// Of distinct entities that have been born. Returns how many went. Local ones that a cascade
    /// took do not count, or a reload would change the answer.
    std::size_t despawn(std::span<const Entity> entities);

  private:
    struct Victim {
        Entity entity;
        /// What the cascade came through, if one did.
        const LiveRelation* relation = nullptr;
        Entity target{};
    };
    void find_cascades();
    void tell_observers(const Victim& victim);
    /// Returns the relations that it may have changed.
    Involvement::Mask take_out(Entity victim);

    Core& core_;
    /// First in, first out.
    std::vector<Victim> victims_;
    /// All false between despawns.
    SlotArray<bool> found_;
};

} // namespace stele::detail
