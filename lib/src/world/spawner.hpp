// Making entities.
//
// A spawn that is queued with a handle takes its slot at once. Until it is born, the entity is
// alive in `unborn_table`, its row is its place in `births_`, and its components lie in the queue.
// Nothing makes it born early, or what a transient aspect does could change the order of saved
// rows.
#pragma once

#include "world/queue.hpp"

namespace stele::detail {

class Spawner {
  public:
    explicit Spawner(Core& core) : core_(core) {}

    [[nodiscard]] bool has_room(std::size_t count, Ids ids) const;
    /// A `UsageError` if saved state would come to name a local entity.
    void admit(std::span<const Part> parts, std::size_t count, Ids ids) const;

    /// A whole operation, queued if the world is locked. False when there is no room.
    bool spawn(std::span<Entity> spawned, std::span<const Part> parts, Ids ids);
    /// The same inside an operation. There must be room.
    void spawn_now(std::span<Entity> spawned, std::span<const Part> parts, Ids ids);
    /// Puts a spawn in `queue`, without the pairs whose targets are dead. `entity` may be null.
    Birth& record(Queue& queue, Birth birth, Entity entity = {}) const;
    /// Takes a slot, and puts the rest in `queue`. There must be room.
    Entity reserve(Queue& queue, const Birth& birth);
    /// A queued spawn, in its turn.
    void run(const Command& command);

    [[nodiscard]] std::size_t unborn_count() const { return unborn_; }
    /// Null when there is none.
    [[nodiscard]] Entity any_unborn(bool locals_too) const;
    /// Null unless the entity is unborn.
    [[nodiscard]] Birth* birth_of(Entity entity) const;
    [[nodiscard]] Queue* queue_of(Entity entity) const;
    /// The component that an entity's queued spawn holds, or null.
    [[nodiscard]] void* staged_object(const TypeData& type, Entity entity) const;
    /// Whether the command is a `set` of a component that a buffer's spawn holds, and no command in
    /// that buffer changes that one. Then it need not wait, where it could undo a later edit.
    [[nodiscard]] bool can_overwrite_staged(const Command& command) const;
    /// The command is about to join a buffer.
    void note_buffered(const Command& command, const Queue& buffer);
    /// Its command has gone to the world's queue.
    void moved(const Command& command);
    /// An unborn entity dies.
    void abandon(Entity entity);

  private:
    struct Waiting {
        Entity entity;
        Birth* birth = nullptr;
        Queue* queue = nullptr;
        /// The components that it holds and that a later command in its buffer changes.
        std::vector<const LiveType*> changed_later{};
    };

    /// Whether a spawn holds the command's component, and nothing in its buffer changes that.
    [[nodiscard]] bool holds_unchanged(const Command& command) const;
    Entity take_slot(Ids ids);
    [[nodiscard]] bool born(Entity entity) const;
    void link(Entity source, const Part& part, std::size_t index);
    /// Whether a target has died since the call, and would have taken the entity with it.
    [[nodiscard]] bool orphaned(const Birth& birth) const;
    void end_wait(Entity entity);
    /// Gives entities that have their slots their rows and pairs. Unless there is only one, all
    /// their targets must be born.
    void place(std::span<const Entity> entities, std::span<const Part> parts, std::size_t first);

    Core& core_;
    std::vector<Waiting> births_;
    std::size_t unborn_ = 0;
};

} // namespace stele::detail
