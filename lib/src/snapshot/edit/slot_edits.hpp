#pragma once

#include "snapshot/index/snapshot_index.hpp"
#include "snapshot/index/stored.hpp"

#include <set>

namespace stele::detail {

/// The slots of a snapshot, with the spawns and despawns of an editor. Nothing that the snapshot
/// has in a slot that was touched is kept.
class SlotEdits {
  public:
    explicit SlotEdits(Snapshot base) : base_(std::move(base)), size_(base_.size()) {}

    [[nodiscard]] const Snapshot& base() const { return base_; }
    /// Null for a free slot.
    [[nodiscard]] Entity entity_in(std::uint32_t slot) const;
    /// That of the entity in a slot, or of the next one.
    [[nodiscard]] std::uint32_t generation(std::uint32_t slot) const;
    [[nodiscard]] bool alive(Entity entity) const {
        return entity && entity_in(entity.index()) == entity;
    }
    /// How many are alive.
    [[nodiscard]] std::size_t size() const { return size_; }
    /// By ascending index.
    [[nodiscard]] Entities living() const;

    [[nodiscard]] bool is_touched(std::uint32_t slot) const { return slots_.get(slot).touched; }
    [[nodiscard]] const std::vector<std::uint32_t>& touched() const { return touched_; }
    /// The entities of the base that were despawned.
    [[nodiscard]] const Entities& despawned() const { return despawned_; }

    /// Fails unless the id can be saved and its slot is free.
    Result<void> spawn(Entity entity);
    /// In the lowest free slot, as a world would.
    Entity spawn();
    /// The entity must be alive. The pairs that point at it are left to the caller.
    void despawn(Entity entity);
    /// The handle that a slot gives out next. It is passed over if the slot is in use.
    void set_free(Entity next);

  private:
    struct Slot {
        std::uint32_t generation = 0;
        bool used = false;
        bool touched = false;
    };
    void put(Entity id, bool used);

    Snapshot base_;
    std::size_t size_;
    SlotMap<Slot> slots_;
    std::vector<std::uint32_t> touched_;
    Entities despawned_;
    /// Of the slots before this one, only those in `released_` can be free.
    std::uint32_t first_free_ = 1;
    std::set<std::uint32_t> released_;
};

} // namespace stele::detail
