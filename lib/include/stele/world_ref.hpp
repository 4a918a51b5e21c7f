// What saves, steps and replays take: a `World`, or a `Bridge` to another ECS.
#pragma once

#include <stele/evolution.hpp>
#include <stele/snapshot.hpp>

namespace stele {

class Bridge;
class World;

/// Refers to a world or a bridge that will only be read. Either converts to it.
class ConstWorldRef {
  public:
    ConstWorldRef(const World& world) : world_(&world) {}
    ConstWorldRef(Bridge& bridge) : bridge_(&bridge) {}

    // One of the two is null.
    [[nodiscard]] const World* world() const { return world_; }
    [[nodiscard]] Bridge* bridge() const { return bridge_; }

    [[nodiscard]] const Schema& schema() const;
    [[nodiscard]] Snapshot full_snapshot() const;
    Result<Snapshot> evolve(const Snapshot& snapshot, RestoreOptions options = {}) const;

    friend bool operator==(const ConstWorldRef&, const ConstWorldRef&) = default;

  private:
    const World* world_ = nullptr;
    Bridge* bridge_ = nullptr;
};

/// Refers to a world or a bridge that can also be restored.
class WorldRef : public ConstWorldRef {
  public:
    WorldRef(World& world) : ConstWorldRef(world) {}
    WorldRef(Bridge& bridge) : ConstWorldRef(bridge) {}

    [[nodiscard]] Snapshot snapshot() const;
    Result<void> restore(const Snapshot& snapshot, RestoreOptions options = {}) const;
};

} // namespace stele
