#pragma once

#include <stele/query.hpp>
#include <stele/relation.hpp>
#include <stele/snapshot.hpp>

namespace stele {

namespace detail {
class Core;
/// A component to move from.
struct Part {
    TypeData* type;
    void* object;
};
} // namespace detail

struct WorldOptions {
    /// At most this many entities live at once.
    std::size_t max_entities = SIZE_MAX;
    /// No slot has a higher index. A world takes 12 bytes for every slot up to the highest in use,
    /// so this bounds what one odd id in a file can cost.
    std::uint32_t max_index = 1U << 26;
    /// What adapters are given.
    Context context{};
};

/// Entities, their components, the pairs between them, and resources.
///
/// Reads of a dead or null handle give false, null or nothing, and writes to one give false. Using
/// a type that the schema does not declare is a `UsageError`. A pointer or reference into the world
/// is valid until the next structural change; one that can write, also only until the next
/// snapshot.
class World {
  public:
    /// Takes a copy of the schema.
    explicit World(const Schema& schema, WorldOptions options = {});
    /// A world that was moved from can only be destroyed or assigned to.
    World(World&& other) noexcept;
    World& operator=(World&& other) noexcept;
    ~World();

    [[nodiscard]] const Schema& schema() const;

    /// Takes the lowest free index. Null when the world is full.
    template <class... Ts> Entity spawn(Ts... components) {
        static_assert(detail::all_distinct<Ts...>, "stele: a spawn lists a component twice");
        const std::array<detail::Part, sizeof...(Ts)> parts{
            detail::Part{&component<Ts>(), &components}...};
        return spawn_parts(parts);
    }
    /// `count` entities with copies of the components; none unless there is room for all.
    template <class... Ts> std::vector<Entity> spawn_many(std::size_t count, Ts... components) {
        std::vector<Entity> spawned(has_room(count) ? count : 0);
        for (Entity& entity : spawned) entity = spawn(components...);
        return spawned;
    }
    /// Its own pairs go, and those that point at it follow their relation's `Cleanup`.
    bool despawn(Entity entity);
    [[nodiscard]] bool alive(Entity entity) const { return data_->main->find(entity).table != 0; }
    /// The number of living entities.
    [[nodiscard]] std::size_t size() const;

    template <class T> [[nodiscard]] bool has(Entity entity) const {
        return get<T>(entity) != nullptr;
    }
    template <class T> [[nodiscard]] const T* get(Entity entity) const {
        return detail::object_of<const T>(component<T>(), entity);
    }
    /// As `get`, and tells the next snapshot to look here.
    template <class T> [[nodiscard]] T* edit(Entity entity) {
        return detail::object_of<T>(component<T>(), entity);
    }
    /// False, changing nothing, when the entity has one already.
    template <class T> bool add(Entity entity, T value = {}) {
        return put(entity, {&component<T>(), &value}, false);
    }
    /// Adds or overwrites.
    template <class T> bool set(Entity entity, T value) {
        return put(entity, {&component<T>(), &value}, true);
    }
    template <class T> bool remove(Entity entity) { return take(entity, component<T>()); }

    template <class T> [[nodiscard]] const T& resource() const {
        return *detail::object_at<const T>(resource_column<T>(), 0);
    }
    template <class T> [[nodiscard]] T& edit_resource() {
        return *detail::object_at<T>(resource_column<T>(), 0);
    }

    template <class R> [[nodiscard]] Relation<R> relation() {
        return Relation<R>(data_->type<R>(Role::relation));
    }
    template <class R> [[nodiscard]] Relation<const R> relation() const {
        return Relation<const R>(data_->type<R>(Role::relation));
    }

    template <class... Ts> [[nodiscard]] Query<Ts...> query() { return Query<Ts...>(*data_); }
    template <class... Ts> [[nodiscard]] Query<const Ts...> query() const {
        return Query<const Ts...>(*data_);
    }

    // The same by name, for run-time types and C++ types alike. A value that does not fit its type
    // is a `UsageError`; fields that it leaves out are zero.
    [[nodiscard]] bool has(Entity entity, std::string_view component) const;
    [[nodiscard]] std::optional<Value> get(Entity entity, std::string_view component) const;
    bool add(Entity entity, std::string_view component, const Value& value);
    bool set(Entity entity, std::string_view component, const Value& value);
    bool remove(Entity entity, std::string_view component);
    [[nodiscard]] Value resource(std::string_view name) const;
    void set_resource(std::string_view name, const Value& value);
    [[nodiscard]] Relation<Value> relation(std::string_view name);
    [[nodiscard]] Relation<const Value> relation(std::string_view name) const;

    /// Copies the pages that changed since the last snapshot or restore, and shares the rest.
    [[nodiscard]] Snapshot snapshot();
    /// Compares every page, so it also sees writes through references that were kept too long. It
    /// changes nothing in the world. Saving a world uses this.
    [[nodiscard]] Snapshot full_snapshot() const;
    /// Makes the world exactly the snapshot, writing only the pages that differ; or fails and
    /// changes nothing. Transient fields are reset, and so is a resource that the snapshot lacks.
    Result<void> restore(const Snapshot& snapshot);

  private:
    template <class T> [[nodiscard]] detail::TypeData& component() const {
        return data_->type<T>(Role::component);
    }
    template <class T> [[nodiscard]] const detail::ColumnData& resource_column() const {
        return *data_->type<T>(Role::resource).columns[0];
    }

    [[nodiscard]] detail::Core& core() const;
    [[nodiscard]] bool has_room(std::size_t count) const;
    Entity spawn_parts(std::span<const detail::Part> parts);
    bool put(Entity entity, detail::Part part, bool overwrite);
    bool take(Entity entity, detail::TypeData& type);

    detail::WorldData* data_;
};

} // namespace stele
