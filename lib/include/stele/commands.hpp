#pragma once

#include <stele/detail/parts.hpp>
#include <stele/relation.hpp>

namespace stele {

/// Records structural changes for later, without touching the world. `par_each` gives one to each
/// job. Here even an overwrite waits, and a command whose entity has died by its turn is dropped.
class JobCommands {
  public:
    JobCommands(const JobCommands&) = delete;
    JobCommands& operator=(const JobCommands&) = delete;

    /// Components and `PairTo`s. The entity gets its id when the command runs.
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
    /// Its changes are recorded here. Its reads and edits go to the world.
    template <class R> [[nodiscard]] Relation<R> relation() {
        return Relation<R>(*world_, world_->type<R>(Role::relation), queue());
    }

    // The same calls for a component of many kilobytes, which they never put on the stack.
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

    // The same by name.
    void add(Entity entity, std::string_view component, const Value& value = {});
    void add(Entity entity, const char* component) { add(entity, component, {}); }
    void add(Entity entity, const std::string& component) { add(entity, component, {}); }
    void set(Entity entity, std::string_view component, const Value& value);
    void remove(Entity entity, std::string_view component);
    [[nodiscard]] Relation<Value> relation(std::string_view name);

    /// How many commands wait.
    [[nodiscard]] std::size_t size() const;

  protected:
    JobCommands(detail::WorldData& world, detail::Queue* queue) : world_(&world), queue_(queue) {}
    ~JobCommands() = default;

    /// A `UsageError` if it has been moved from.
    [[nodiscard]] detail::Queue* queue() const;
    Entity record_spawn(std::span<const detail::Part> parts, detail::Ids ids, bool reserve);

    detail::WorldData* world_;
    detail::Queue* queue_;

  private:
    void put(Entity entity, detail::TypeData& type, void* object, bool overwrite);
    void take(Entity entity, detail::TypeData& type);
};

/// A command buffer: a queue like the world's own, run by hand. It must not outlive its world.
class Commands : public JobCommands {
  public:
    explicit Commands(World& world);
    Commands(Commands&& other) noexcept;
    Commands& operator=(Commands&& other) noexcept;
    /// Drops what was not applied.
    ~Commands();

    /// The entity is alive at once, as after a spawn under a lock; null when the world is full.
    /// Until the buffer is applied or cleared, a restore is a `UsageError`, and so is a snapshot
    /// unless the entity is local.
    template <class... Ts> Entity spawn(Ts... parts) {
        return record_spawn(detail::moved_parts(*world_, parts...), detail::Ids::saved, true);
    }
    template <class... Ts> Entity spawn_local(Ts... parts) {
        return record_spawn(detail::moved_parts(*world_, parts...), detail::Ids::local, true);
    }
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

    /// Moves the commands to the end of the world's queue, which runs now unless it is locked.
    /// A `UsageError` if the first of them was recorded before a restore.
    void apply();
    /// Drops the commands. The entities that still wait to be spawned die.
    void clear();
};

} // namespace stele
