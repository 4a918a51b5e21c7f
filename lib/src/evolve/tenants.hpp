#pragma once

#include "snapshot/draft.hpp"

#include <stele/detail/slot_array.hpp>

#include <set>

namespace stele::detail {

/// The slots of a save, for spawning and despawning in it.
class Tenants {
  public:
    explicit Tenants(const Snapshot& snapshot);

    [[nodiscard]] bool alive(Entity entity) const;
    [[nodiscard]] std::vector<Entity> living() const;
    Entity spawn();
    void release(Entity entity);
    /// Its roster and free slots.
    void fill(Draft& draft) const;

  private:
    SlotArray<Slot> slots_;
    /// Of the slots before this one, only those in `released_` are free.
    std::uint32_t first_free_ = 1;
    std::set<std::uint32_t> released_;
};

} // namespace stele::detail
