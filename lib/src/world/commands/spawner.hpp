// Making entities.
//
// A spawn that is queued with a handle reserves its slot at once. Until it is placed, the entity is
// alive in `reserved_table`, its row is its place in `waiting_`, and its components lie in the
// queue. Nothing places it early, or what a transient aspect does could change the order of saved
// rows.
#pragma once

#include "world/commands/queue.hpp"
#include "world/relations/live_relation.hpp"
#include "world/storage/storage.hpp"

namespace stele::detail {

class Spawner {
  public:
    /// `queue` is the world's.
    Spawner(Storage& storage, Observers& observers, Queue& queue)
        : storage_(storage), observers_(observers), queue_(queue) {}

    /// A `UsageError` if saved state would come to name a local entity.
    static void validate(std::span<const Part> parts, std::size_t count, Ids ids);

    /// Inside an operation. There must be room.
    void spawn_now(std::span<Entity> spawned, std::span<const Part> parts, Ids ids);
    /// Puts a spawn in `queue`, without the pairs whose targets are dead. `entity` may be null.
    SpawnRequest& record(Queue& queue, SpawnRequest request, Entity entity = {}) const;
    /// Takes a slot, and puts the rest in `queue`. There must be room.
    Entity reserve(Queue& queue, const SpawnRequest& request);
    /// A queued spawn, in its turn.
    void run(const Command& command);

    [[nodiscard]] std::size_t reserved_count() const { return reserved_; }
    /// Null when there is none.
    [[nodiscard]] Entity any_reserved(bool locals_too) const;
    /// Null unless the entity is reserved.
    [[nodiscard]] SpawnRequest* request_of(Entity entity) const {
        const Location location = storage_.main.find(entity);
        return location.table == reserved_table ? waiting_[location.row].request : nullptr;
    }
    [[nodiscard]] Queue* queue_of(Entity entity) const {
        const Location location = storage_.main.find(entity);
        return location.table == reserved_table ? waiting_[location.row].queue : nullptr;
    }
    /// An entity's component, in a table or in its queued spawn.
    [[nodiscard]] ValueRef find(const LiveType& type, Entity entity) const;
    /// Whether a spawn holds the command's component, and nothing in its buffer changes that.
    [[nodiscard]] bool holds_unchanged(const Command& command) const;
    /// The command buffer that holds the spawn of one of the command's entities, or null.
    [[nodiscard]] Queue* buffer_for(const Command& command) const;
    void push_to_buffer(const Command& command, Queue& buffer);
    /// Moves a command of another queue to the end of the world's. There must be a lock.
    void enqueue(const Command& command);
    /// If it names an entity that has yet to be placed, puts it behind that spawn, and says so.
    bool postpone(const Command& command);
    /// A reserved entity dies.
    void cancel(Entity entity) {
        for (const Aspect* aspect : storage_.aspects) aspect->note_leaving(entity);
        end_wait(entity);
        storage_.free_slot(entity);
    }

  private:
    struct Waiting {
        Entity entity;
        SpawnRequest* request = nullptr;
        Queue* queue = nullptr;
        /// The components that it holds and that a later command in its buffer changes.
        std::vector<const LiveType*> changed_later{};
    };

    [[nodiscard]] bool placed(Entity entity) const {
        return storage_.main.find(entity).table > reserved_table;
    }
    void link(Entity source, const Part& part, std::size_t index);
    /// Whether a target has died since the call, and would have taken the entity with it.
    [[nodiscard]] bool has_dead_cascade_target(const SpawnRequest& request) const;
    void end_wait(Entity entity);
    /// Gives entities that have their slots their rows and pairs. Unless there is only one, all
    /// their targets must be placed.
    void place(std::span<const Entity> entities, std::span<const Part> parts, std::size_t first);
    /// Their rows in one aspect.
    void place_in(Aspect& aspect, std::span<const Entity> entities, std::span<const Part> parts,
                  std::size_t first);

    Storage& storage_;
    Observers& observers_;
    Queue& queue_;
    std::vector<Waiting> waiting_;
    std::size_t reserved_ = 0;
};

} // namespace stele::detail
