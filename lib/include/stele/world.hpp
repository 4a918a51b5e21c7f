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

struct WorldOptions {
    /// At most this many entities live at once, not counting local ones.
    std::size_t max_entities = SIZE_MAX;
    /// No slot has a higher index. A world takes 8 bytes for every slot up to the highest in use,
    /// so this bounds what one odd id in a file can cost.
    std::uint32_t max_index = 1U << 24;
    /// What adapters and migrations are given.
    Context context{};
    /// Refuses a component or relation that names no aspect. The main one is `main_aspect`.
    bool strict_aspects = false;
    /// Makes every snapshot and restore compare every page, and report a write through a reference
    /// that was kept past its life. It is on in a debug build of the library.
    bool check_stale_writes = detail::is_debug_build();
    /// How many threads `par_each` uses, the caller's included; 0 is one for each processor. They
    /// start when first needed.
    unsigned threads = 0;
    /// If not null, `par_each` runs on this instead, and so do saves and loads that are given the
    /// world. It must outlive the world.
    JobSystem* jobs = nullptr;
    /// A promise to write through no reference that was handed out before the last snapshot or
    /// restore. Snapshots then compare only the pages that were handed out since the last one.
    bool snapshots_end_references = false;
};

/// Entities, their components, the pairs between them, and resources.
///
/// Reads of a dead or null handle give false, null or nothing, and writes to one give false. Using
/// a type that the schema does not declare is a `UsageError`. A pointer or reference to a component
/// or payload is valid until the next structural change is made, and one to a resource as long as
/// the world. Any number of threads can read and query a world while none changes it, captures it,
/// checks it or starts a `par_each`.
class World {
  public:
    /// Takes a copy of the schema.
    explicit World(const Schema& schema, WorldOptions options = {},
                   detail::Build build = detail::this_build());
    /// Queries and other handles go with the contents: those of a world that is assigned to are
    /// void. A
    /// world that was moved from can only be destroyed or assigned to.
    World(World&& other) noexcept;
    World& operator=(World&& other) noexcept;
    ~World();

    /// Without the types that the world only carries.
    [[nodiscard]] const Schema& schema() const;
    /// As `Schema::extend`, except that a module from another shared library than before replaces
    /// the old build, which can then be unloaded. That, and bringing back a type which the world
    /// carries, is also a restore: it migrates the types and keeps transient data. A `UsageError`
    /// under a lock.
    Result<void> extend(const Schema& more);
    /// From now on the world only carries the module's types, so its library can be unloaded. It is
    /// a restore in the same way, and `extend` brings the module back.
    Result<void> switch_off(std::string_view module_name);

    /// Takes components and `PairTo`s, and the lowest free index. Null when the world is full.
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
    /// `count` entities with copies of the parts; none unless there is room for all.
    template <class... Ts> std::vector<Entity> spawn_many(std::size_t count, Ts... parts) {
        static_assert(detail::all_distinct<Ts...>, "stele: a spawn lists a component twice");
        static_assert(!(std::is_invocable_v<Ts&, std::size_t> || ...),
                      "stele: for a value for each index, use a Template's spawn_many");
        return spawn_copies(
            count, std::array<detail::Part, sizeof...(Ts)>{detail::copied_part(*data_, parts)...});
    }
    /// An entity that is never saved, and can have only transient types.
    template <class... Ts> Entity spawn_local(Ts... parts) {
        return spawn_one(detail::moved_parts(*data_, parts...), detail::Ids::local);
    }
    /// Its own pairs go, and those that point at it follow their relation's `Cleanup`.
    Outcome despawn(Entity entity);
    /// Every entity with a component; see `Query::despawn_all`.
    template <class T> std::size_t despawn_all() { return query<const T>().despawn_all(); }

    [[nodiscard]] bool alive(Entity entity) const { return data_->main->find(entity).table != 0; }
    /// The number of living entities, without the local ones.
    [[nodiscard]] std::size_t size() const;
    [[nodiscard]] std::size_t local_size() const;

    template <class T> [[nodiscard]] bool has(Entity entity) const {
        return get<T>(entity) != nullptr;
    }
    template <class T> [[nodiscard]] const T* get(Entity entity) const {
        return data_->object<const T>(entity);
    }
    /// As `get`, and tells snapshots to look here for as long as the pointer is valid.
    template <class T> [[nodiscard]] T* edit(Entity entity) { return data_->object<T>(entity); }
    /// False, changing nothing, when the entity has one already.
    template <class T>
        requires(!detail::Large<T>)
    Outcome add(Entity entity, T value = {}) {
        return detail::put_value(*data_, component<T>(), entity, value, false);
    }
    /// Adds or overwrites.
    template <class T>
        requires(!detail::Large<T>)
    Outcome set(Entity entity, T value) {
        return detail::put_value(*data_, component<T>(), entity, value, true);
    }
    template <class T> Outcome remove(Entity entity) {
        return detail::take_object(*data_, component<T>(), entity);
    }
    /// The same calls for a loop, which then finds the type only once.
    template <class T> [[nodiscard]] Accessor<T> accessor() { return {*data_, component<T>()}; }
    template <class T> [[nodiscard]] Accessor<const T> accessor() const {
        return {*data_, component<T>()};
    }

    // The same calls for a component of many kilobytes, which they never put on the stack.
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

    template <class T> [[nodiscard]] const T& resource() const {
        return *detail::object_at<const T>(resource_column<T>(), 0);
    }
    template <class T> [[nodiscard]] T& edit_resource() {
        return *detail::object_at<T>(resource_column<T>(), 0);
    }

    template <class R> [[nodiscard]] Relation<R> relation() {
        return Relation<R>(*data_, data_->type<R>(Role::relation));
    }
    template <class R> [[nodiscard]] Relation<const R> relation() const {
        return Relation<const R>(*data_, data_->type<R>(Role::relation));
    }
    template <class R> [[nodiscard]] SharedRelation<R> shared_relation() {
        return SharedRelation<R>(*data_, data_->type<R>(Role::relation));
    }
    /// A `UsageError` unless the schema has this reader, of `R`.
    template <class R> [[nodiscard]] Reader<R> reader(std::string_view name) {
        return Reader<R>(*data_, reader_of(name, data_->type<R>(Role::relation)));
    }
    /// Those of any relation, each once: by the relations' names, the transient ones last.
    [[nodiscard]] std::vector<Entity> sources(Entity target) const;

    template <class... Ts> [[nodiscard]] Query<Ts...> query() {
        return Query<Ts...>(detail::Filter(*data_));
    }
    template <class... Ts> [[nodiscard]] ConstQuery<Ts...> query() const {
        return ConstQuery<Ts...>(detail::Filter(*data_));
    }

    /// One that the schema declares in the same words, as in `index<&Guid::value>()`; otherwise a
    /// `UsageError`.
    template <auto Field> [[nodiscard]] auto index() const {
        return index<detail::OwnerOf<Field>, Field>();
    }
    template <class T, auto Field = nullptr> [[nodiscard]] auto index() const {
        using Key = detail::KeyPath<T, Field>;
        return Index<typename Key::Key>(detail::find_index(*data_, component<T>(), Key::path));
    }
    /// Any index by name. A key that does not fit its type is a `UsageError`.
    [[nodiscard]] Index<Value> index(std::string_view component, std::string_view path = {}) const {
        return Index<Value>(
            detail::find_index(*data_, data_->named_type(Role::component, component), path));
    }

    /// `main_aspect`, then the others by name.
    [[nodiscard]] std::vector<std::string> aspects() const;
    /// A query of all that are in an aspect.
    [[nodiscard]] Query<> aspect(std::string_view name) { return Query<>({*data_, name}); }
    [[nodiscard]] ConstQuery<> aspect(std::string_view name) const {
        return ConstQuery<>({*data_, name});
    }
    /// An entity's components and the relations of which it is a source, in all aspects, by name.
    [[nodiscard]] std::vector<const Declaration*> types(Entity entity) const;
    /// The same with their values and targets, for people.
    [[nodiscard]] std::string dump(Entity entity) const;

    // By name, for run-time types and C++ types alike. A value that does not fit its type is a
    // `UsageError`; fields that it leaves out are zero.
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

    // One field, by a path such as `pos.x`, `cells[37]` or `bag["sword"].count`. Writing it is an
    // edit. Nothing, or false, when the component or an element on the path is not there; a path
    // that the type does not have is a `UsageError`.
    [[nodiscard]] std::optional<Value> get_field(Entity entity, std::string_view component,
                                                 std::string_view path) const;
    bool set_field(Entity entity, std::string_view component, std::string_view path,
                   const Value& value);
    [[nodiscard]] std::optional<Value> resource_field(std::string_view name,
                                                      std::string_view path) const;
    bool set_resource_field(std::string_view name, std::string_view path, const Value& value);

    Lock lock() { return Lock(*data_); }
    /// Whether structural changes are being queued.
    [[nodiscard]] bool locked() const;

    // Observers run under a lock: those of any type first, then in the order of adding. If one
    // throws, the operation and the queue still run to their end, and then the first exception goes
    // on to the caller.

    /// Calls `observer(Entity, const T&)` or `observer(Entity)` once a component has been added,
    /// also by a spawn.
    template <class T, class Observer> ObserverId on_add(Observer observer) {
        return observe_component<T>(detail::Hook::add, std::move(observer));
    }
    /// The same just before one is removed, also by a despawn.
    template <class T, class Observer> ObserverId on_remove(Observer observer) {
        return observe_component<T>(detail::Hook::remove, std::move(observer));
    }
    /// Calls `observer(const Event<R>&)` once a pair has been added, overwritten by `set` or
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
    // The same for any type, and by name.
    ObserverId on_add(std::function<void(Entity, const Declaration&)> observer,
                      detail::Build build = detail::this_build());
    ObserverId on_remove(std::function<void(Entity, const Declaration&)> observer,
                         detail::Build build = detail::this_build());
    ObserverId on_pair(std::function<void(const PairEvent&)> observer,
                       detail::Build build = detail::this_build());
    ObserverId on_add(std::string_view component, std::function<void(Entity)> observer,
                      detail::Build build = detail::this_build());
    ObserverId on_remove(std::string_view component, std::function<void(Entity)> observer,
                         detail::Build build = detail::this_build());
    ObserverId on_pair(std::string_view relation, std::function<void(const Event<Value>&)> observer,
                       detail::Build build = detail::this_build());
    /// Runs once for each victim of a despawn, before any of them has changed.
    ObserverId on_despawn(std::function<void(const DespawnEvent&)> observer,
                          detail::Build build = detail::this_build());
    /// Runs when a restore has put the whole world in place, under no lock.
    ObserverId on_restore(std::function<void()> hook, detail::Build build = detail::this_build());
    /// False when it is gone already.
    bool remove_observer(ObserverId id);

    /// Copies the pages that changed since the last snapshot or restore, and shares the rest. A
    /// `UsageError` under a lock.
    [[nodiscard]] Snapshot snapshot();
    /// Compares every page, so it also sees writes through references that were kept too long. It
    /// changes nothing in the world. Saving a world uses this.
    [[nodiscard]] Snapshot full_snapshot() const;
    /// Makes the world exactly the snapshot, writing only the pages that differ; or fails and
    /// changes nothing. A snapshot of an older schema is migrated first. Transient data and local
    /// entities go, and a resource that the snapshot lacks is reset.
    Result<void> restore(const Snapshot& snapshot, RestoreOptions options = {});
    /// What `restore` would put in place. It changes nothing in the world.
    Result<Snapshot> evolve(const Snapshot& snapshot, RestoreOptions options = {}) const;

    /// Spawns a copy of each entity of `part`, migrated if need be, with every handle and pair
    /// leading to the copies; or fails and changes nothing. Dead handles are cleared, and resources
    /// left out. Observers run when it is all there. A `UsageError` under a lock.
    Result<Imported> import(const Snapshot& part, const ImportOptions& options = {});

    /// Verifies every invariant, that snapshots and indexes miss no write, and that no two entities
    /// share a unique key. It reads the whole world and changes nothing. The parentheses are for
    /// engines in which `check` is a macro.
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

    /// It takes the addresses of copies, so that the caller's plain data can stay in registers.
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
