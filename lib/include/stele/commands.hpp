/// @file
/// Command buffers, which record structural changes to make later.
#pragma once

#include <stele/detail/parts.hpp>
#include <stele/relation.hpp>

namespace stele {

/// Records structural changes without touching the world. `BasicQuery::par_each` passes a
/// `JobCommands` to each job, and `Commands` is the version that you create yourself.
///
/// Each function records what the `World` function of the same name does. Even a `set` that
/// overwrites a value waits until the commands run. A command is dropped if its entity is dead by
/// then.
class JobCommands {
  public:
    JobCommands(const JobCommands&) = delete;
    JobCommands& operator=(const JobCommands&) = delete;

    /// Records a spawn with these components and `PairTo` values. The entity gets its id only when
    /// the command runs.
    template <class... Ts> void spawn(Ts... parts) {
        record_spawn(detail::moved_parts(*world_, parts...), detail::Ids::saved, false);
    }
    template <class... Ts> void spawn_local(Ts... parts) {
        record_spawn(detail::moved_parts(*world_, parts...), detail::Ids::local, false);
    }
    void despawn(Entity entity);

    template <class T>
        requires(!detail::Large<T>)
    void add(Entity entity, T value = {}) {
        put(entity, detail::component_of<T>(*world_), &value, false);
    }
    template <class T>
        requires(!detail::Large<T>)
    void set(Entity entity, T value) {
        put(entity, detail::component_of<T>(*world_), &value, true);
    }
    template <class T> void remove(Entity entity) {
        take(entity, detail::component_of<T>(*world_));
    }
    /// Returns a handle that records its structural changes in this buffer. Its reads and payload
    /// edits go directly to the world.
    template <class R> [[nodiscard]] Relation<R> relation() {
        return Relation<R>(*world_, world_->type<R>(Role::relation), queue());
    }

    // Overloads that keep a component of many kilobytes off the stack.
    /// @cond
    template <class... Named, class T, class... Ts>
        requires detail::PassesAnyLarge<detail::Pack<Named...>, T, Ts...>
    void spawn(T&& first, Ts&&... rest) {
        record_spawn(detail::BoxedParts(*world_, std::forward<T>(first), std::forward<Ts>(rest)...),
                     detail::Ids::saved, false);
    }
    template <class... Named, class T, class... Ts>
        requires detail::PassesAnyLarge<detail::Pack<Named...>, T, Ts...>
    void spawn_local(T&& first, Ts&&... rest) {
        record_spawn(detail::BoxedParts(*world_, std::forward<T>(first), std::forward<Ts>(rest)...),
                     detail::Ids::local, false);
    }
    template <detail::Large T> void add(Entity entity) {
        put(entity, detail::component_of<T>(*world_), &*detail::Boxed<T>(std::in_place), false);
    }
    template <class T = void, class Given = T>
        requires detail::PassesLarge<T, Given>
    void add(Entity entity, Given&& value) {
        using Held = detail::Passed<T, Given>;
        const detail::Boxed<Held> copy(std::in_place, std::forward<Given>(value));
        put(entity, detail::component_of<Held>(*world_), &*copy, false);
    }
    template <class T = void, class Given = T>
        requires detail::PassesLarge<T, Given>
    void set(Entity entity, Given&& value) {
        using Held = detail::Passed<T, Given>;
        const detail::Boxed<Held> copy(std::in_place, std::forward<Given>(value));
        put(entity, detail::component_of<Held>(*world_), &*copy, true);
    }
    /// @endcond

    /// @name Access by name
    /// These overloads take the name of a type, so they also work for run-time types.
    /// @{

    void add(Entity entity, std::string_view component, const Value& value = {});
    void add(Entity entity, const char* component) { add(entity, component, {}); }
    void add(Entity entity, const std::string& component) { add(entity, component, {}); }
    void set(Entity entity, std::string_view component, const Value& value);
    void remove(Entity entity, std::string_view component);
    [[nodiscard]] Relation<Value> relation(std::string_view name);
    /// @}

    /// The number of commands that are waiting.
    [[nodiscard]] std::size_t size() const;

  protected:
    /// @cond
    JobCommands(detail::WorldData& world, detail::Queue* queue) : world_(&world), queue_(queue) {}
    ~JobCommands() = default;

    /// Throws `UsageError` if the buffer has been moved from.
    [[nodiscard]] detail::Queue* queue() const;
    Entity record_spawn(std::span<const detail::Part> parts, detail::Ids ids, bool reserve);

    detail::WorldData* world_;
    detail::Queue* queue_;
    /// @endcond

  private:
    void put(Entity entity, detail::TypeData& type, void* object, bool overwrite);
    void take(Entity entity, detail::TypeData& type);
};

/// A command buffer, which queues structural changes until you call `apply`. It must not outlive
/// its world.
class Commands : public JobCommands {
  public:
    explicit Commands(World& world);
    Commands(Commands&& other) noexcept;
    Commands& operator=(Commands&& other) noexcept;
    /// Discards the commands that were not applied.
    ~Commands();

    /// Records a spawn and returns the new entity, or null if the world is full. The entity is
    /// alive at once, as it is after a spawn under a lock.
    ///
    /// Until the buffer is applied or cleared, restoring the world or taking a snapshot throws
    /// `UsageError`.
    template <class... Ts> Entity spawn(Ts... parts) {
        return record_spawn(detail::moved_parts(*world_, parts...), detail::Ids::saved, true);
    }
    /// Like `spawn`, for a local entity. A waiting local entity prevents restores, but not
    /// snapshots.
    template <class... Ts> Entity spawn_local(Ts... parts) {
        return record_spawn(detail::moved_parts(*world_, parts...), detail::Ids::local, true);
    }
    /// @cond
    template <class... Named, class T, class... Ts>
        requires detail::PassesAnyLarge<detail::Pack<Named...>, T, Ts...>
    Entity spawn(T&& first, Ts&&... rest) {
        return record_spawn(
            detail::BoxedParts(*world_, std::forward<T>(first), std::forward<Ts>(rest)...),
            detail::Ids::saved, true);
    }
    template <class... Named, class T, class... Ts>
        requires detail::PassesAnyLarge<detail::Pack<Named...>, T, Ts...>
    Entity spawn_local(T&& first, Ts&&... rest) {
        return record_spawn(
            detail::BoxedParts(*world_, std::forward<T>(first), std::forward<Ts>(rest)...),
            detail::Ids::local, true);
    }
    /// @endcond

    /// Moves the commands to the end of the world's queue, which runs at once unless the world is
    /// locked. Throws `UsageError` if the world was restored after the first command was recorded.
    void apply();
    /// Discards the commands. Entities whose spawns were still waiting become dead.
    void clear();
};

} // namespace stele
