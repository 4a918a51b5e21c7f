/// @file
/// Keeping recent snapshots for rollback and undo.
#pragma once

#include <stele/snapshot.hpp>
#include <stele/tick.hpp>
#include <stele/world_ref.hpp>

#include <deque>

namespace stele {

/// Keeps the latest snapshots of a world by tick, for rollback and undo. The snapshots share their
/// unchanged pages.
///
/// The ring restores with `RestoreOptions::keep_transient`. So local entities stay, and an entity
/// that is alive both before and after keeps its transient data.
class SnapshotRing {
  public:
    /// Makes a ring that holds up to `capacity` snapshots. A capacity of 0 throws `UsageError`.
    explicit SnapshotRing(std::size_t capacity);

    /// Stores a snapshot for `tick`. It drops any snapshots at or after `tick`, and the oldest one
    /// if the ring is full. Ticks need not be consecutive.
    void push(Tick tick, Snapshot snapshot);
    /// Stores a snapshot for the tick after `position`, or for tick 0 if there is no position, and
    /// returns that tick. Afterwards there is nothing to redo.
    Tick push(Snapshot snapshot);

    /// Restores the snapshot of `tick`. Later snapshots stay until the next `push`. Fails with
    /// `ErrorCode::not_found` if the ring lacks the tick.
    Result<void> restore(WorldRef world, Tick tick);
    /// Restores the snapshot before `position`. Returns false if there is none.
    Result<bool> undo(WorldRef world);
    /// Restores the snapshot after `position`. Returns false if there is none.
    Result<bool> redo(WorldRef world);
    [[nodiscard]] bool can_undo() const { return position_ && count_before(*position_) != 0; }
    [[nodiscard]] bool can_redo() const { return position_ && *position_ + 1 < ticks().end; }

    /// The tick that was last pushed or restored.
    [[nodiscard]] std::optional<Tick> position() const { return position_; }
    /// The range from the oldest tick in the ring to the newest.
    [[nodiscard]] TickRange ticks() const;
    [[nodiscard]] std::size_t size() const { return held_.size(); }
    /// Returns the snapshot of exactly this tick, or nothing if the ring lacks it.
    [[nodiscard]] std::optional<Snapshot> at(Tick tick) const;
    /// Returns the newest tick in the ring that is at or before `tick`.
    [[nodiscard]] std::optional<Tick> latest(Tick tick) const;

    /// Drops the snapshots before `tick`, for example when every peer has confirmed those ticks.
    void drop_before(Tick tick);
    void clear();

  private:
    /// The number of snapshots from before `tick`.
    [[nodiscard]] std::size_t count_before(Tick tick) const;
    Result<bool> go_to(WorldRef world, std::size_t index);

    std::size_t capacity_;
    std::deque<std::pair<Tick, Snapshot>> held_;
    std::optional<Tick> position_;
};

} // namespace stele
