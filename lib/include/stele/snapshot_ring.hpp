#pragma once

#include <stele/snapshot.hpp>
#include <stele/tick.hpp>
#include <stele/world_ref.hpp>

#include <deque>

namespace stele {

/// The last snapshots of a world by tick, for rollback and undo. They share their unchanged pages.
/// Going back keeps the transient data of entities that are alive on both sides, and local
/// entities.
class SnapshotRing {
  public:
    /// A `UsageError` for 0.
    explicit SnapshotRing(std::size_t capacity);

    /// It takes the place of those from `tick` on, and of the oldest if the ring is full. Ticks can
    /// be skipped.
    void push(Tick tick, Snapshot snapshot);
    /// As the tick after `position`, or 0; so nothing is left to redo.
    Tick push(Snapshot snapshot);

    /// The later snapshots stay until the next `push`. The error is `not_found` if the ring lacks
    /// the tick.
    Result<void> restore(WorldRef world, Tick tick);
    /// Restores the snapshot before `position`, or the one after. False when there is none.
    Result<bool> undo(WorldRef world);
    Result<bool> redo(WorldRef world);
    [[nodiscard]] bool can_undo() const { return position_ && count_before(*position_) != 0; }
    [[nodiscard]] bool can_redo() const { return position_ && *position_ + 1 < ticks().end; }

    /// The tick that was last pushed or restored.
    [[nodiscard]] std::optional<Tick> position() const { return position_; }
    /// From the oldest to the newest.
    [[nodiscard]] TickRange ticks() const;
    [[nodiscard]] std::size_t size() const { return held_.size(); }
    [[nodiscard]] std::optional<Snapshot> at(Tick tick) const;
    /// The newest that it holds up to `tick`.
    [[nodiscard]] std::optional<Tick> latest(Tick tick) const;

    /// For ticks that every peer has confirmed.
    void drop_before(Tick tick);
    void clear();

  private:
    /// How many are held from before a tick.
    [[nodiscard]] std::size_t count_before(Tick tick) const;
    Result<bool> go_to(WorldRef world, std::size_t index);

    std::size_t capacity_;
    std::deque<std::pair<Tick, Snapshot>> held_;
    std::optional<Tick> position_;
};

} // namespace stele
