/// @file
/// The world, which holds a game's entities, components, pairs and resources.
#pragma once

#include <stele/accessor.hpp>
#include <stele/commands.hpp>
#include <stele/evolution.hpp>
#include <stele/extract.hpp>
#include <stele/index.hpp>
#include <stele/jobs.hpp>
#include <stele/query.hpp>
#include <stele/reader.hpp>
#include <stele/shared_relation.hpp>
#include <stele/snapshot.hpp>
#include <stele/template.hpp>

#include <functional>

namespace stele {

namespace detail {
/// Whether the library itself was compiled without `NDEBUG`.
bool is_debug_build();
} // namespace detail

/// Settings for the constructor of a `World`.
struct WorldOptions {
    /// The most entities that can be alive at once, not counting local entities.
    std::size_t max_entities = SIZE_MAX;
    /// The highest index that an entity can have. A world uses 8 bytes for every slot up to the
    /// highest in use, so this bounds the memory that a single huge id in a file can cost.
    std::uint32_t max_index = 1U << 24;
    /// The context that adapters and migrations receive.
    Context context{};
    /// Requires every component and relation to name its aspect. Use `main_aspect` to name the main
    /// one.
    bool strict_aspects = false;
    /// Makes every snapshot and restore compare every page, and report any write through a
    /// reference that was no longer valid. It is on by default in a debug build of the library.
    bool check_stale_writes = detail::is_debug_build();
    /// The number of threads that `par_each` uses, including the caller's. 0 means one per
    /// processor. The threads start when they are first needed.
    unsigned threads = 0;
    /// If not null, `par_each` runs on this job system instead of on `threads`. So do saves and
    /// loads that take the world. The job system must outlive the world.
    JobSystem* jobs = nullptr;
    /// Promises that the game never writes through a reference that it got before the last snapshot
    /// or restore. A snapshot then compares only the pages that were handed out since the previous
    /// one.
    bool snapshots_end_references = false;
};

/// Holds a game's entities, their components, the pairs between them, and resources.
///
/// Reading through a dead or null handle returns false, null or nothing, and writing through one
/// returns false. Using a type that the schema does not declare throws `UsageError`.
///
/// A structural change is a spawn, a despawn, or adding, removing or moving a component or pair. A
/// pointer or reference to a component or payload is valid until the next structural change is
/// made. A reference to a resource is valid as long as the world. While the world is locked, as it
/// is during a query, structural changes are queued.
///
/// Any number of threads can read and query a world, as long as no thread changes it, takes a
/// snapshot, calls `check` or starts a `par_each`.
class World {
  public:
    /// Makes an empty world, with its own copy of the schema.
    explicit World(const Schema& schema, WorldOptions options = {},
                   detail::Build build = detail::this_build());
    /// Moves a world. Queries and other handles follow the contents to the new object. The
    /// moved-from world can only be destroyed or assigned to.
    World(World&& other) noexcept;
    /// Moves a world, and invalidates the queries and other handles of the world that is
    /// overwritten.
    World& operator=(World&& other) noexcept;
    ~World();

    /// Returns the world's schema, without the types that the world only carries.
    [[nodiscard]] const Schema& schema() const;
    /// Adds types to a live world, as `Schema::extend` does. Throws `UsageError` under a lock.
    ///
    /// If a module now comes from a different shared library, it replaces the old build, which you
    /// can then unload. Replacing a module, or bringing back a type that the world carries, also
    /// counts as a restore. That restore migrates the types and keeps transient data.
    Result<void> extend(const Schema& more);
    /// Switches a module off, so that its library can be unloaded. The world then carries the
    /// module's types: it keeps and saves their values, but hides them from the game.
    ///
    /// This counts as a restore, as in `extend`. Call `extend` to bring the module back.
    Result<void> switch_off(std::string_view module_name);

    /// Spawns an entity with these components and `PairTo` values, in the lowest free slot. Returns
    /// null if the world is full.
    template <class... Ts> Entity spawn(Ts... parts) {
        if constexpr ((detail::is_plain_component<Ts> && ...)) {
            const std::array<detail::TypeData*, sizeof...(Ts)> types{&component<Ts>()...};
            std::array<void*, sizeof...(Ts)> places;
            if (const Entity spawned = detail::spawn_uninitialized(
                    *data_, &detail::type_anchor<detail::Pack<Ts...>>, types, places.data())) {
                [[maybe_unused]] std::size_t next = 0;
                (detail::initialize_component(places[next++], parts), ...);
                return spawned;
            }
            return spawn_copy(std::move(parts)...);
        } else {
            return spawn_one(detail::moved_parts(*data_, parts...), detail::Ids::saved);
        }
    }
    /// Spawns `count` entities, each with a copy of `parts`. Spawns none if the world lacks room
    /// for all of them.
    template <class... Ts> std::vector<Entity> spawn_many(std::size_t count, Ts... parts) {
        static_assert(detail::all_distinct<Ts...>, "stele: a spawn lists a component twice");
        static_assert(!(std::is_invocable_v<Ts&, std::size_t> || ...),
                      "stele: for a value for each index, use a Template's spawn_many");
        return spawn_copies(
            count, std::array<detail::Part, sizeof...(Ts)>{detail::copied_part(*data_, parts)...});
    }
    /// Spawns a local entity, which is never saved and can have only transient types.
    template <class... Ts> Entity spawn_local(Ts... parts) {
        return spawn_one(detail::moved_parts(*data_, parts...), detail::Ids::local);
    }
    /// Despawns an entity, and removes the pairs that it is the source of. Pairs that target it
    /// follow their relation's `Cleanup`.
    Outcome despawn(Entity entity);
    /// Despawns every entity that has the component `T`, as `BasicQuery::despawn_all` does.
    template <class T> std::size_t despawn_all() { return query<const T>().despawn_all(); }

    [[nodiscard]] bool alive(Entity entity) const { return data_->main->find(entity).table != 0; }
    /// The number of living entities, not counting local entities.
    [[nodiscard]] std::size_t size() const;
    /// The number of living local entities.
    [[nodiscard]] std::size_t local_size() const;

    template <class T> [[nodiscard]] bool has(Entity entity) const {
        return get<T>(entity) != nullptr;
    }
    /// Returns a component for reading, or null if the entity is dead or lacks it.
    template <class T> [[nodiscard]] const T* get(Entity entity) const {
        return data_->object<const T>(entity);
    }
    /// Returns a component for writing, or null if the entity is dead or lacks it. Snapshots check
    /// the component's page for changes as long as the pointer is valid.
    template <class T> [[nodiscard]] T* edit(Entity entity) { return data_->object<T>(entity); }
    /// Adds a component. Returns false and changes nothing if the entity already has it.
    template <class T>
        requires(!detail::Large<T>)
    Outcome add(Entity entity, T value = {}) {
        return detail::put_value(*data_, component<T>(), entity, value, false);
    }
    /// Adds a component, or overwrites it if the entity already has it.
    template <class T>
        requires(!detail::Large<T>)
    Outcome set(Entity entity, T value) {
        return detail::put_value(*data_, component<T>(), entity, value, true);
    }
    /// Removes a component. Returns false if the entity is dead or lacks it.
    template <class T> Outcome remove(Entity entity) {
        return detail::take_object(*data_, component<T>(), entity);
    }
    /// Returns an `Accessor`, which looks up the type `T` only once. Use it to speed up a loop.
    template <class T> [[nodiscard]] Accessor<T> accessor() { return {*data_, component<T>()}; }
    /// Returns a read-only `Accessor`.
    template <class T> [[nodiscard]] Accessor<const T> accessor() const {
        return {*data_, component<T>()};
    }

    // Overloads that keep a component of many kilobytes off the stack.
    /// @cond
    template <class... Named, class T, class... Ts>
        requires detail::PassesAnyLarge<detail::Pack<Named...>, T, Ts...>
    Entity spawn(T&& first, Ts&&... rest) {
        return spawn_one(
            detail::BoxedParts(*data_, std::forward<T>(first), std::forward<Ts>(rest)...),
            detail::Ids::saved);
    }
    template <class... Named, class T, class... Ts>
        requires detail::PassesAnyLarge<detail::Pack<Named...>, T, Ts...>
    Entity spawn_local(T&& first, Ts&&... rest) {
        return spawn_one(
            detail::BoxedParts(*data_, std::forward<T>(first), std::forward<Ts>(rest)...),
            detail::Ids::local);
    }
    template <class... Named, class T, class... Ts>
        requires detail::PassesAnyLarge<detail::Pack<Named...>, T, Ts...>
    std::vector<Entity> spawn_many(std::size_t count, T&& first, Ts&&... rest) {
        static_assert(detail::all_distinct<std::decay_t<T>, std::decay_t<Ts>...>,
                      "stele: a spawn lists a component twice");
        return spawn_copies(
            count,
            std::array{detail::copied_part(*data_, *detail::boxed(std::forward<T>(first))),
                       detail::copied_part(*data_, *detail::boxed(std::forward<Ts>(rest)))...});
    }
    template <detail::Large T> Outcome add(Entity entity) {
        return detail::put_object(*data_, component<T>(), entity, &*detail::Boxed<T>(std::in_place),
                                  false);
    }
    template <class T = void, class Given = T>
        requires detail::PassesLarge<T, Given>
    Outcome add(Entity entity, Given&& value) {
        using Held = detail::Passed<T, Given>;
        const detail::Boxed<Held> copy(std::in_place, std::forward<Given>(value));
        return detail::put_object(*data_, component<Held>(), entity, &*copy, false);
    }
    template <class T = void, class Given = T>
        requires detail::PassesLarge<T, Given>
    Outcome set(Entity entity, Given&& value) {
        using Held = detail::Passed<T, Given>;
        const detail::Boxed<Held> copy(std::in_place, std::forward<Given>(value));
        return detail::put_object(*data_, component<Held>(), entity, &*copy, true);
    }
    /// @endcond

    /// Returns a resource for reading. A world always has one value of each declared resource.
    template <class T> [[nodiscard]] const T& resource() const {
        return *detail::object_at<const T>(resource_column<T>(), 0);
    }
    /// Returns a resource for writing. The reference is valid as long as the world, so later
    /// snapshots always compare the resource.
    template <class T> [[nodiscard]] T& edit_resource() {
        return *detail::object_at<T>(resource_column<T>(), 0);
    }

    /// Returns the handle through which you read and change the pairs of the relation `R`.
    template <class R> [[nodiscard]] Relation<R> relation() {
        return Relation<R>(*data_, data_->type<R>(Role::relation));
    }
    /// Returns a read-only handle to the pairs of the relation `R`.
    template <class R> [[nodiscard]] Relation<const R> relation() const {
        return Relation<const R>(*data_, data_->type<R>(Role::relation));
    }
    /// Opens a relation for use by several threads. The world is locked until the handle is closed.
    template <class R> [[nodiscard]] SharedRelation<R> shared_relation() {
        return SharedRelation<R>(*data_, data_->type<R>(Role::relation));
    }
    /// Returns the reader with this name. Throws `UsageError` unless the schema declares it as a
    /// reader of `R`.
    template <class R> [[nodiscard]] Reader<R> reader(std::string_view name) {
        return Reader<R>(*data_, reader_of(name, data_->type<R>(Role::relation)));
    }
    /// Returns the sources of `target` in all relations. Each entity appears once. The relations
    /// are taken in order of name, with the transient relations last.
    [[nodiscard]] std::vector<Entity> sources(Entity target) const;

    /// Returns a query of the entities that have all of the components `Ts`; see `BasicQuery`.
    template <class... Ts> [[nodiscard]] Query<Ts...> query() {
        return Query<Ts...>(detail::Filter(*data_));
    }
    /// Returns a query in which every component is const.
    template <class... Ts> [[nodiscard]] ConstQuery<Ts...> query() const {
        return ConstQuery<Ts...>(detail::Filter(*data_));
    }

    /// Returns the index on a field, as in `index<&Guid::value>()`. Throws `UsageError` unless the
    /// schema declares the index with the same arguments.
    template <auto Field> [[nodiscard]] auto index() const {
        return index<detail::OwnerOf<Field>, Field>();
    }
    /// Returns the index on the whole component `T`, or on a `Field` that `T` inherits from a base.
    template <class T, auto Field = nullptr> [[nodiscard]] auto index() const {
        using Key = detail::KeyPath<T, Field>;
        return Index<typename Key::Key>(detail::find_index(*data_, component<T>(), Key::path));
    }
    /// Returns any index by its component's name and its path. A look-up throws `UsageError` if its
    /// key does not fit the indexed type.
    [[nodiscard]] Index<Value> index(std::string_view component, std::string_view path = {}) const {
        return Index<Value>(
            detail::find_index(*data_, data_->named_type(Role::component, component), path));
    }

    /// Returns the names of all aspects: `main_aspect` first, and then the others sorted by name.
    [[nodiscard]] std::vector<std::string> aspects() const;
    /// Returns a query of all the entities in an aspect.
    [[nodiscard]] Query<> aspect(std::string_view name) { return Query<>({*data_, name}); }
    /// Returns a read-only query of all the entities in an aspect.
    [[nodiscard]] ConstQuery<> aspect(std::string_view name) const {
        return ConstQuery<>({*data_, name});
    }
    /// Returns an entity's components and the relations in which it is a source. They come from all
    /// aspects, and are sorted by name.
    [[nodiscard]] std::vector<const Declaration*> types(Entity entity) const;
    /// Formats an entity's components and pairs, with their values and targets, for people to read.
    [[nodiscard]] std::string dump(Entity entity) const;

    /// @name Access by name
    /// These overloads take the name of a type, and work for both run-time types and C++ types. A
    /// value that does not fit its type throws `UsageError`. Fields that a value omits are zero.
    /// @{

    [[nodiscard]] bool has(Entity entity, std::string_view component) const;
    [[nodiscard]] std::optional<Value> get(Entity entity, std::string_view component) const;
    Outcome add(Entity entity, std::string_view component, const Value& value = {});
    Outcome add(Entity entity, const char* component) { return add(entity, component, {}); }
    Outcome add(Entity entity, const std::string& component) { return add(entity, component, {}); }
    Outcome set(Entity entity, std::string_view component, const Value& value);
    Outcome remove(Entity entity, std::string_view component);
    std::size_t despawn_all(std::string_view component);
    [[nodiscard]] Value resource(std::string_view name) const;
    void set_resource(std::string_view name, const Value& value);
    [[nodiscard]] Relation<Value> relation(std::string_view name);
    [[nodiscard]] Relation<const Value> relation(std::string_view name) const;
    [[nodiscard]] SharedRelation<Value> shared_relation(std::string_view name);
    [[nodiscard]] Reader<Value> reader(std::string_view name);
    /// @}

    /// @name Access to one field
    /// These functions take a path such as `pos.x`, `cells[37]` or `bag["sword"].count`. A path
    /// that the type does not have throws `UsageError`. Writing a field counts as an edit.
    /// @{

    /// Reads one field of a component by its path, such as `pos.x`. Returns nothing if the
    /// component, or an element on the path, does not exist.
    [[nodiscard]] std::optional<Value> get_field(Entity entity, std::string_view component,
                                                 std::string_view path) const;
    /// Writes one field of a component by its path, such as `pos.x`. Returns false if the
    /// component, or an element on the path, does not exist.
    bool set_field(Entity entity, std::string_view component, std::string_view path,
                   const Value& value);
    /// Like `get_field`, for a resource.
    [[nodiscard]] std::optional<Value> resource_field(std::string_view name,
                                                      std::string_view path) const;
    /// Like `set_field`, for a resource.
    bool set_resource_field(std::string_view name, std::string_view path, const Value& value);
    /// @}

    /// Queues all structural changes until the returned `Lock` ends.
    Lock lock() { return Lock(*data_); }
    /// Whether the world is locked, so that structural changes are being queued.
    [[nodiscard]] bool locked() const;

    /// @name Observers
    /// Observers run under a lock. Observers of all types run first, and otherwise observers run in
    /// the order in which they were added. If an observer throws, the operation and the queue still
    /// finish, and then the first exception reaches the caller.
    /// @{

    /// Calls `observer(Entity, const T&)` or `observer(Entity)` after the component `T` is added to
    /// an entity, including by a spawn.
    template <class T, class Observer> ObserverId on_add(Observer observer) {
        return observe_component<T>(detail::Hook::add, std::move(observer));
    }
    /// Calls `observer(Entity, const T&)` or `observer(Entity)` just before the component `T` is
    /// removed from an entity, including by a despawn.
    template <class T, class Observer> ObserverId on_remove(Observer observer) {
        return observe_component<T>(detail::Hook::remove, std::move(observer));
    }
    /// Calls `observer(const Event<R>&)` after a pair of `R` is added, overwritten by `set`, or
    /// removed.
    template <class R, class Observer> ObserverId on_pair(Observer observer) {
        constexpr bool fits = std::is_invocable_v<Observer&, const Event<R>&>;
        static_assert(fits, "stele: an observer of a relation takes (const stele::Event<R>&)");
        return observe(
            detail::Hook::pair, &data_->type<R>(Role::relation),
            [call = std::move(observer)](const detail::RawEvent& raw) mutable {
                const Event<R> event = detail::event_of<R>(raw);
                if constexpr (fits) call(event);
            },
            detail::this_build(), true);
    }
    /// Calls `observer` after a component of any type is added.
    ObserverId on_add(std::function<void(Entity, const Declaration&)> observer,
                      detail::Build build = detail::this_build());
    /// Calls `observer` just before a component of any type is removed.
    ObserverId on_remove(std::function<void(Entity, const Declaration&)> observer,
                         detail::Build build = detail::this_build());
    /// Calls `observer` after a pair of any relation is added, overwritten or removed.
    ObserverId on_pair(std::function<void(const PairEvent&)> observer,
                       detail::Build build = detail::this_build());
    /// Calls `observer` after the component with this name is added.
    ObserverId on_add(std::string_view component, std::function<void(Entity)> observer,
                      detail::Build build = detail::this_build());
    /// Calls `observer` just before the component with this name is removed.
    ObserverId on_remove(std::string_view component, std::function<void(Entity)> observer,
                         detail::Build build = detail::this_build());
    /// Calls `observer` after a pair of the named relation is added, overwritten or removed.
    ObserverId on_pair(std::string_view relation, std::function<void(const Event<Value>&)> observer,
                       detail::Build build = detail::this_build());
    /// Calls `observer` once for each entity that a despawn removes, including by cascade, before
    /// any of those entities has changed.
    ObserverId on_despawn(std::function<void(const DespawnEvent&)> observer,
                          detail::Build build = detail::this_build());
    /// Calls `hook` after each restore, when the whole world is in place. Unlike the other
    /// observers, it runs without a lock.
    ObserverId on_restore(std::function<void()> hook, detail::Build build = detail::this_build());
    /// Removes an observer. Returns false if it was already removed.
    bool remove_observer(ObserverId id);
    /// @}

    /// Takes a snapshot. It copies the pages that changed since the last snapshot or restore, and
    /// shares the others. Throws `UsageError` under a lock.
    [[nodiscard]] Snapshot snapshot();
    /// Takes a snapshot by comparing every page, so it also sees writes through references that
    /// were kept too long. It does not change the world. Saving a world calls this.
    [[nodiscard]] Snapshot full_snapshot() const;
    /// Replaces the world's state with the snapshot, or fails and changes nothing. It writes only
    /// the pages that differ. A snapshot with an older schema is migrated first.
    ///
    /// Transient data and local entities are dropped, unless you set
    /// `RestoreOptions::keep_transient`. A resource that the snapshot lacks is reset.
    Result<void> restore(const Snapshot& snapshot, RestoreOptions options = {});
    /// Returns the migrated snapshot that `restore` would put in place, without changing the world.
    Result<Snapshot> evolve(const Snapshot& snapshot, RestoreOptions options = {}) const;

    /// Spawns a copy of each entity in `part`, or fails and changes nothing. The part is migrated
    /// if necessary, and its handles and pairs are redirected to the copies. Dead handles are
    /// cleared, and resources are ignored.
    ///
    /// Observers run after all the copies are in place. Throws `UsageError` under a lock.
    Result<Imported> import(const Snapshot& part, const ImportOptions& options = {});

    /// Checks the world's integrity. It verifies every invariant, that snapshots and indexes have
    /// missed no write, and that no two entities share a unique key. It reads the whole world and
    /// changes nothing.
    ///
    /// The header puts the name in parentheses, for engines in which `check` is a macro.
    Result<void>(check)() const;

  private:
    friend struct detail::WorldAccess;

    template <class T> [[nodiscard]] detail::TypeData& component() const {
        return detail::component_of<T>(*data_);
    }
    template <class T> [[nodiscard]] const detail::ColumnData& resource_column() const {
        return *data_->type<T>(Role::resource).columns[0];
    }
    template <class T, class Observer>
    ObserverId observe_component(detail::Hook hook, Observer observer) {
        static_assert(std::is_invocable_v<Observer&, Entity, const T&> ||
                          std::is_invocable_v<Observer&, Entity>,
                      "stele: an observer of a component takes (Entity, const T&) or (Entity)");
        return observe(
            hook, &component<T>(),
            [call = std::move(observer)](const detail::RawEvent& raw) mutable {
                if constexpr (std::is_invocable_v<Observer&, Entity, const T&>) {
                    call(raw.entity, *detail::object_in_table<const T>(*raw.type, raw.entity));
                } else if constexpr (std::is_invocable_v<Observer&, Entity>) {
                    call(raw.entity);
                }
            },
            detail::this_build(), std::is_invocable_v<Observer&, Entity, const T&>);
    }

    /// Spawns from copies of the parts, so that the caller's plain data can stay in registers.
    template <class... Ts> Entity spawn_copy(Ts... parts) {
        return spawn_one(detail::moved_parts(*data_, parts...), detail::Ids::saved);
    }

    Entity spawn_one(std::span<const detail::Part> parts, detail::Ids ids);
    std::vector<Entity> spawn_copies(std::size_t count, std::span<const detail::Part> parts);
    detail::TypeData& reader_of(std::string_view name, const detail::TypeData& relation);
    ObserverId observe(detail::Hook hook, detail::TypeData* type,
                       std::function<void(const detail::RawEvent&)> observer, detail::Build build,
                       bool reads_objects = false);

    detail::WorldData* data_;
};

} // namespace stele
