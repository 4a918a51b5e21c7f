/// @file
/// Upgrading a save from an older version of the game.
#pragma once

#include <stele/snapshot.hpp>

namespace stele {

namespace detail {
class Migrator;
}

/// The whole save, as a migration function sees and edits it. Register the function with
/// `Schema::migration`.
///
/// Values are dynamic, and need to fit the schema only after the last migration. Types and fields
/// appear under their current names, but you can ask for them by any name that they have had. A
/// value has only the fields that the save has, because defaults are filled in at the end. A type
/// that the save lacks has no values. A pointer or reference stays valid until its value is
/// removed.
///
/// An exception makes the load fail. That includes the `UsageError` from reading a value as the
/// wrong kind, or from naming a type or field that is not in the save, not in the schema and not
/// declared as removed.
class Migration {
  public:
    /// Returns the context of the world that is being loaded.
    [[nodiscard]] Context context() const;
    /// Returns the save as it was before any migration, with its metadata and versions.
    [[nodiscard]] const Snapshot& saved() const;
    /// Whether the save is a part that was passed to `World::import`, and not a whole world.
    [[nodiscard]] bool importing() const;

    [[nodiscard]] bool alive(Entity entity) const;
    /// Returns the living entities by ascending index, without the stand-ins of a part.
    [[nodiscard]] std::vector<Entity> entities() const;
    /// Returns the entities that have this component.
    [[nodiscard]] std::vector<Entity> entities(std::string_view component);
    Entity spawn();
    /// Despawns an entity. Pairs that target it follow their relation's `Cleanup`.
    bool despawn(Entity entity);

    /// Returns a component for editing, or null if the entity lacks it.
    [[nodiscard]] Value* find(Entity entity, std::string_view component);
    /// Adds or overwrites a component. Fields that `value` omits get their defaults. Returns false
    /// if the entity is dead.
    bool set(Entity entity, std::string_view component, Value value = {});
    bool remove(Entity entity, std::string_view component);
    /// Calls `visit` for each entity that has the component when the call starts, by ascending
    /// index. `visit` may change anything in the save.
    void each(std::string_view component, detail::FunctionRef<void(Entity, Value&)> visit);

    /// Returns a resource for editing, or null if the save lacks it.
    [[nodiscard]] Value* find_resource(std::string_view name);
    /// Like `find_resource`, but a missing resource makes the load fail.
    [[nodiscard]] Value& resource(std::string_view name);
    void set_resource(std::string_view name, Value value);

    /// Appends a pair, or overwrites its payload if the pair exists. It never replaces another
    /// target, even in an exclusive relation.
    ///
    /// Returns false if either entity is dead, or if they are the same entity and the relation
    /// lacks `allow_self`.
    bool link(Entity source, std::string_view relation, Entity target, Value payload = {});
    bool unlink(Entity source, std::string_view relation, Entity target);
    /// Returns a pair's payload for editing, or null if there is no such pair.
    [[nodiscard]] Value* payload(Entity source, std::string_view relation, Entity target);
    [[nodiscard]] std::vector<Entity> targets(std::string_view relation, Entity source);
    [[nodiscard]] std::vector<Entity> sources(std::string_view relation, Entity target);
    /// Calls `visit(source, target, payload)` for each pair that exists when the call starts.
    void each_pair(std::string_view relation,
                   detail::FunctionRef<void(Entity, Entity, Value&)> visit);

    /// Returns a reader's unread events for editing, in the form of `Snapshot::unread`. A
    /// migration's own changes create no events.
    [[nodiscard]] std::vector<Value>& unread(std::string_view reader);

    /// Visits the inputs of this type that led to a recorded tick, when a replay needs them. A save
    /// file has no inputs.
    void each_input(std::string_view input, detail::FunctionRef<void(Value&)> visit);

    /// Removes all values of the type with this name, in every role.
    void drop(std::string_view type);
    /// Removes all values of the type with this name and role.
    void drop(std::string_view type, Role role);

  private:
    friend class detail::Migrator;
    explicit Migration(detail::Migrator& migrator) : migrator_(migrator) {}

    detail::Migrator& migrator_;
};

} // namespace stele
