// Ending entities, in three steps: find every victim; tell the observers, while all are whole; take
// them out. So a despawn that has to be refused is refused before anything has changed.
#pragma once

#include "world/commands/observer_dispatcher.hpp"
#include "world/registry/type_registry.hpp"

namespace stele::detail {

class Despawner {
  public:
    Despawner(Storage& storage, TypeRegistry& types, const Observers& observers,
              ObserverDispatcher& dispatcher)
        : storage_(storage), types_(types), observers_(observers), dispatcher_(dispatcher) {}

    /// Of distinct entities that have their rows. Returns how many went. Local ones that a cascade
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
    void notify_observers(const Victim& victim);
    void prefetch(std::span<const Victim> batch);
    void erase(Entity victim);

    Storage& storage_;
    TypeRegistry& types_;
    const Observers& observers_;
    ObserverDispatcher& dispatcher_;
    /// First in, first out.
    std::vector<Victim> victims_;
    std::array<Entity, LiveRelation::prefetch_batch> batch_;
    /// All false between despawns.
    SlotArray<bool> found_;
};

} // namespace stele::detail
