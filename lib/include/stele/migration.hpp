#pragma once

#include <stele/snapshot.hpp>

namespace stele {

namespace detail {
class Migrator;
}

/// A whole save on its way to the present version; see `Schema::migration`.
///
/// Values are dynamic, and have to fit the schema only after the last migration. They come with
/// today's names, but with just the fields that the save has: defaults are filled in at the end. A
/// type or a field can be called by any name that it has had, and a type that the save lacks has no
/// values. A pointer or reference is valid until its value is removed.
///
/// An exception fails the load. So does the `UsageError` of reading a value as what it is not, or
/// of naming a type or field that is not in the save, in the schema, or declared as removed.
class Migration {
  public:
    /// That of the world.
    [[nodiscard]] Context context() const;
    /// As it was before any migration, with its metadata and versions.
    [[nodiscard]] const Snapshot& saved() const;
    /// Whether it is a part that `World::import` was given, and not a whole world.
    [[nodiscard]] bool importing() const;

    [[nodiscard]] bool alive(Entity entity) const;
    /// By ascending index, without a part's stand-ins.
    [[nodiscard]] std::vector<Entity> entities() const;
    [[nodiscard]] std::vector<Entity> entities(std::string_view component);
    Entity spawn();
    /// The pairs that point at it follow their relation's `Cleanup`.
    bool despawn(Entity entity);

    /// Null when the entity has none.
    [[nodiscard]] Value* find(Entity entity, std::string_view component);
    /// Adds or overwrites; what the value leaves out takes its default. False for a dead entity.
    bool set(Entity entity, std::string_view component, Value value = {});
    bool remove(Entity entity, std::string_view component);
    /// Visits those that have it now, by ascending index. `visit` can change anything.
    void each(std::string_view component, detail::FunctionRef<void(Entity, Value&)> visit);

    /// Null when the save has none.
    [[nodiscard]] Value* find_resource(std::string_view name);
    /// The same, but it has to be there.
    [[nodiscard]] Value& resource(std::string_view name);
    void set_resource(std::string_view name, Value value);

    /// Appends a pair or overwrites its payload. It replaces no other target, even if the relation
    /// is exclusive. False when either end is dead, or they are the same without `allow_self`.
    bool link(Entity source, std::string_view relation, Entity target, Value payload = {});
    bool unlink(Entity source, std::string_view relation, Entity target);
    /// Null when there is no such pair.
    [[nodiscard]] Value* payload(Entity source, std::string_view relation, Entity target);
    [[nodiscard]] std::vector<Entity> targets(std::string_view relation, Entity source);
    [[nodiscard]] std::vector<Entity> sources(std::string_view relation, Entity target);
    /// Calls `visit(source, target, payload)` for those that there are now.
    void each_pair(std::string_view relation,
                   detail::FunctionRef<void(Entity, Entity, Value&)> visit);

    /// As in `Snapshot::unread`. Readers are not told what a migration does.
    [[nodiscard]] std::vector<Value>& unread(std::string_view reader);

    /// The inputs of this type that led to a recorded tick, when they are wanted. A save has none.
    void each_input(std::string_view input, detail::FunctionRef<void(Value&)> visit);

    /// Removes all of a type's values.
    void drop(std::string_view type);
    /// Of one role only.
    void drop(std::string_view type, Role role);

  private:
    friend class detail::Migrator;
    explicit Migration(detail::Migrator& migrator) : migrator_(migrator) {}

    detail::Migrator& migrator_;
};

} // namespace stele
