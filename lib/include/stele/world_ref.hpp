/// @file
/// References that let one function accept either a `World` or a `Bridge`.
#pragma once

#include <stele/evolution.hpp>
#include <stele/snapshot.hpp>

namespace stele {

class Bridge;
class World;

/// A read-only reference to a `World` or a `Bridge`. Each converts to it implicitly, so pass your
/// world or bridge directly. Its functions call the functions of the same name on that object.
class ConstWorldRef {
  public:
    ConstWorldRef(const World& world) : world_(&world) {}
    ConstWorldRef(Bridge& bridge) : bridge_(&bridge) {}

    /// Returns the world, or null if this refers to a bridge.
    [[nodiscard]] const World* world() const { return world_; }
    /// Returns the bridge, or null if this refers to a world.
    [[nodiscard]] Bridge* bridge() const { return bridge_; }

    [[nodiscard]] const Schema& schema() const;
    [[nodiscard]] Snapshot full_snapshot() const;
    Result<Snapshot> evolve(const Snapshot& snapshot, RestoreOptions options = {}) const;

    friend bool operator==(const ConstWorldRef&, const ConstWorldRef&) = default;

  private:
    const World* world_ = nullptr;
    Bridge* bridge_ = nullptr;
};

/// A reference to a `World` or a `Bridge` that can also take snapshots and restore them. Each
/// converts to it implicitly.
class WorldRef : public ConstWorldRef {
  public:
    WorldRef(World& world) : ConstWorldRef(world) {}
    WorldRef(Bridge& bridge) : ConstWorldRef(bridge) {}

    [[nodiscard]] Snapshot snapshot() const;
    Result<void> restore(const Snapshot& snapshot, RestoreOptions options = {}) const;
};

} // namespace stele
