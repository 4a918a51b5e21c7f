/// @file
/// Finding and visiting the entities that have a set of components.
#pragma once

#include <stele/batch.hpp>
#include <stele/detail/cursor.hpp>
#include <stele/detail/pair_storage.hpp>
#include <stele/detail/run_pairs.hpp>
#include <stele/sorted_query.hpp>

#include <iterator>
#include <tuple>

namespace stele {

class World;

/// Visits the entities that have all of the components `Ts`. Get it from `World::query`, and name
/// it through the aliases `Query` and `ConstQuery`.
///
///     world.query<Position, const Velocity>().without<Frozen>().each(
///         [](Position& p, const Velocity& v) { p.x += v.x; });
///
/// Make a type const unless you write it. A non-const type counts as written in every visited row,
/// and snapshots then have to compare those rows. A type can be wrapped in `Optional` or `Lookup`.
/// Each filter, such as `with`, returns a new query.
///
/// A query is cheap to copy and is valid as long as its world. The world caches the tables that
/// each query matches, so making or running the same query again does not allocate. While a query
/// runs, the world is locked, and structural changes are queued until the query ends.
template <bool Writable, class... Ts> class BasicQuery {
    static_assert(detail::all_distinct<detail::PlainOf<Ts>...>,
                  "stele: a query lists a component twice");
    template <class T> using Cursor = detail::Cursor<T, Writable>;
    template <class T> using Argument = typename Cursor<T>::Argument;
    using Indices = std::index_sequence_for<Ts...>;

  public:
    /// Keeps the entities that have all of these components, without passing them to the callback.
    template <class... Us> [[nodiscard]] BasicQuery with() const {
        return narrowed<Us...>(Role::component, true);
    }
    /// Keeps the entities that have none of these components.
    template <class... Us> [[nodiscard]] BasicQuery without() const {
        return narrowed<Us...>(Role::component, false);
    }
    /// Keeps the entities that have at least one of these components.
    template <class U, class... Us> [[nodiscard]] BasicQuery any_of() const {
        BasicQuery copy = *this;
        copy.filter_.add(type<U>(Role::component), detail::Need::any_first);
        (copy.filter_.add(type<Us>(Role::component), detail::Need::any_more), ...);
        static_assert(!(detail::Term<U>::looked_up || ... || detail::Term<Us>::looked_up),
                      "stele: any_of takes no Lookup");
        return copy;
    }
    /// Keeps the entities that are the source of at least one pair in each of these relations.
    template <class... Rs> [[nodiscard]] BasicQuery with_relation() const {
        return narrowed<Rs...>(Role::relation, true);
    }
    /// Keeps the entities that are not a source in any of these relations.
    template <class... Rs> [[nodiscard]] BasicQuery without_relation() const {
        return narrowed<Rs...>(Role::relation, false);
    }
    /// Keeps the sources of `target` in the relation `R`. The query walks the list of sources of
    /// the first target that you name, so that list decides its order and its cost. A query can
    /// name up to four targets.
    template <class R> [[nodiscard]] BasicQuery with_relation(Entity target) const {
        return paired(type<R>(Role::relation), target, true, detail::Term<R>::looked_up);
    }
    /// Keeps the entities that have no pair with `target` in the relation `R`.
    template <class R> [[nodiscard]] BasicQuery without_relation(Entity target) const {
        return paired(type<R>(Role::relation), target, false, detail::Term<R>::looked_up);
    }
    /// Visits entities by their depth in the exclusive relation `R`, so that a parent comes before
    /// its children. Entities at the same depth keep the usual order. `R` can be in any aspect.
    template <class R> [[nodiscard]] BasicQuery parents_first() const {
        return ordered(type<R>(Role::relation));
    }

    /// @name Filters by name
    /// These overloads take the name of a type, so they also work for run-time types.
    /// @{

    [[nodiscard]] BasicQuery with(TypeName component) const {
        return narrowed(Role::component, component, true);
    }
    [[nodiscard]] BasicQuery without(TypeName component) const {
        return narrowed(Role::component, component, false);
    }
    [[nodiscard]] BasicQuery any_of(const std::vector<std::string_view>& components) const {
        BasicQuery copy = *this;
        copy.filter_.add_any(components);
        return copy;
    }
    [[nodiscard]] BasicQuery with_relation(TypeName relation) const {
        return narrowed(Role::relation, relation, true);
    }
    [[nodiscard]] BasicQuery without_relation(TypeName relation) const {
        return narrowed(Role::relation, relation, false);
    }
    [[nodiscard]] BasicQuery with_relation(TypeName relation, Entity target) const {
        return paired(named(Role::relation, relation), target, true, relation.looked_up);
    }
    [[nodiscard]] BasicQuery without_relation(TypeName relation, Entity target) const {
        return paired(named(Role::relation, relation), target, false, relation.looked_up);
    }
    [[nodiscard]] BasicQuery parents_first(TypeName relation) const {
        return ordered(named(Role::relation, relation));
    }
    /// @}

    /// Returns a `SortedQuery` that visits the entities in ascending order of a key. Entities with
    /// equal keys are ordered by id.
    ///
    /// `key` is a member pointer, or a function that takes the whole row, one of its components, or
    /// the entity. It returns a number, an enum, an entity, a tuple, or anything else that has `<`.
    template <class Key> [[nodiscard]] auto sorted_by(Key key) const {
        return SortedQuery<Key, true, Writable, Ts...>(*this, std::move(key));
    }
    /// Returns a `SortedQuery` that orders the entities with `less(a, b)`. The arguments are two
    /// values of one of the query's components, or two entities.
    template <class Less> [[nodiscard]] auto sorted(Less less) const {
        return SortedQuery<Less, false, Writable, Ts...>(*this, std::move(less));
    }

    [[nodiscard]] std::size_t count() const { return filter_.count(); }
    /// Returns the first matching entity, or null if nothing matches.
    [[nodiscard]] Entity first() const { return filter_.first(); }
    [[nodiscard]] bool empty() const { return !first(); }
    [[nodiscard]] bool contains(Entity entity) const {
        return filter_.find(entity).table != nullptr;
    }
    [[nodiscard]] std::vector<Entity> entities() const { return filter_.entities(); }

    /// Calls `visit(Entity, Ts&...)` for each matching entity. The callback may omit the `Entity`
    /// parameter.
    template <class Visit> void each(Visit&& visit) const {
        static_assert(
            detail::visits_with<Visit, Argument<Ts>...>,
            "stele: a query's callback takes (Entity, components...) or (components...), "
            "in the query's order and constness; with<T>() asks for a type without passing it");
        detail::Scan scan(filter_, key_writes(detail::KeyWrites::by_row));
        for (detail::Run run; scan.next(run);) visit_run(run, visit, Indices{});
    }

    /// Calls `visit(std::span<const Entity>, std::span<Ts>...)` for each matching table. If a
    /// filter tests individual rows, each call gets a run of consecutive matching rows instead. An
    /// `Optional` component that the table lacks is an empty span.
    template <class Visit> void each_span(Visit&& visit) const {
        static_assert(
            ((detail::needs_storage<detail::PlainOf<Ts>> && !detail::Term<Ts>::looked_up) && ...),
            "stele: a tag or a Lookup has no span; filter on it with with<T>()");
        constexpr bool fits = std::is_invocable_v<Visit&, std::span<const Entity>,
                                                  std::span<typename Cursor<Ts>::Object>...>;
        static_assert(fits,
                      "stele: each_span's callback takes a span of entities, then one for each "
                      "component");
        detail::Scan scan(filter_, key_writes(detail::KeyWrites::by_span));
        for (detail::Run run; scan.next(run);) {
            with_cursors(run, Indices{}, [&](const Cursor<Ts>&... columns) {
                if constexpr (fits) {
                    visit(std::span(run.entities(), run.count), columns.span(run.count)...);
                }
            });
        }
    }

    /// The iterator behind `for (auto [entity, a, b] : query)`. It keeps the world locked until it
    /// is destroyed.
    class Iterator {
      public:
        std::tuple<Entity, Argument<Ts>...> operator*() const { return row(Indices{}); }
        Iterator& operator++() {
            if (++row_ == run_.count) advance(Indices{});
            return *this;
        }
        bool operator==(std::default_sentinel_t) const { return run_.count == 0; }

      private:
        friend class BasicQuery;
        explicit Iterator(const BasicQuery& query)
            : scan_(query.filter_, query.key_writes(detail::KeyWrites::by_row)),
              types_(query.types_) {
            advance(Indices{});
        }
        template <std::size_t... I> void advance(std::index_sequence<I...>) {
            row_ = 0;
            if (scan_.next(run_)) {
                columns_ = {Cursor<Ts>(*types_[I], run_)...};
            } else {
                run_.count = 0;
            }
        }
        template <std::size_t... I> auto row(std::index_sequence<I...>) const {
            return std::tuple<Entity, Argument<Ts>...>(run_.entities()[row_],
                                                       std::get<I>(columns_)[row_]...);
        }

        detail::Scan scan_;
        std::array<const detail::TypeData*, sizeof...(Ts)> types_;
        detail::Run run_;
        std::size_t row_ = 0;
        std::tuple<Cursor<Ts>...> columns_;
    };
    [[nodiscard]] Iterator begin() const { return Iterator(*this); }
    [[nodiscard]] std::default_sentinel_t end() const { return {}; }

    /// Calls `visit(source, target, R& payload, Ts&..., Us&...)` for each pair of `R` whose source
    /// matches the query. For a tag relation there is no payload argument.
    ///
    /// `Ts` are the source's components. `Us` are the target's components, and can be in any
    /// aspect. A pair is skipped if its target lacks one of `Us`, unless that type is `Optional`.
    /// Unless `R` is const, every visited pair counts as changed.
    template <class R, class... Us, class Visit> void each_pair(Visit&& visit) const {
        using Payload = typename Cursor<R>::Object;
        constexpr bool tag = !detail::needs_storage<detail::PlainOf<R>>;
        constexpr bool fits = [] {
            if constexpr (tag) {
                return std::is_invocable_v<Visit&, Entity, Entity, Argument<Ts>...,
                                           Argument<Us>...>;
            } else {
                return std::is_invocable_v<Visit&, Entity, Entity, Payload&, Argument<Ts>...,
                                           Argument<Us>...>;
            }
        }();
        static_assert(
            fits,
            "stele: each_pair's callback takes (source, target, payload unless a tag, the source's "
            "components..., the target's...)");
        if constexpr (fits) visit_pairs<R, Us...>(visit, std::index_sequence_for<Us...>{});
    }

    /// Like `each`, but runs on several threads. The callback may read the world, and may edit data
    /// that no other row's callback reads or edits.
    ///
    /// To make structural changes, take a `JobCommands&` as the first parameter. The commands are
    /// queued in row order, so the result is the same for any number of threads.
    template <class Visit> void par_each(const Visit& visit) const {
        constexpr bool plain = detail::visits_with<const Visit, Argument<Ts>...>;
        static_assert(
            plain || std::is_invocable_v<const Visit&, JobCommands&, Entity, Argument<Ts>...> ||
                std::is_invocable_v<const Visit&, JobCommands&, Argument<Ts>...>,
            "stele: par_each's callback takes (JobCommands&, Entity, components...), of which the "
            "first two are optional, and is not mutable");
        if constexpr (!plain) require_writable();
        filter_.each_in_parallel([&](const detail::Run& run, JobCommands& commands) {
            if constexpr (plain) {
                visit_run(run, visit, Indices{});
            } else {
                const auto bound = [&](Entity entity, Argument<Ts>... values) {
                    if constexpr (std::is_invocable_v<const Visit&, JobCommands&, Entity,
                                                      Argument<Ts>...>) {
                        visit(commands, entity, values...);
                    } else if constexpr (std::is_invocable_v<const Visit&, JobCommands&,
                                                             Argument<Ts>...>) {
                        visit(commands, values...);
                    }
                };
                visit_run(run, bound, Indices{});
            }
        });
    }

    /// Calls `visit(Entity)` without locking the world, so that every change takes effect at once.
    /// It visits the entities that matched when the call started and still match.
    ///
    /// The callback gets no references, because its changes can move rows. Calling this under a
    /// lock throws `UsageError`.
    template <class Visit> void each_immediate(Visit&& visit) const {
        constexpr bool fits = std::is_invocable_v<Visit&, const Entity&>;
        static_assert(fits,
                      "stele: each_immediate's callback takes only the Entity; use get and edit");
        filter_.each_immediate([&](const Entity entity) {
            if constexpr (fits) visit(entity);
        });
    }

    /// Calls `visit(Entity, Delta<Ts>...)` for each entity that changed since a snapshot. It first
    /// visits the entities that no longer match the query. It then visits those that newly match,
    /// or whose `Ts` have different saved values. Each group is in ascending order of id.
    ///
    /// Only the pages that differ are read. The call fails if the snapshot describes one of `Ts`
    /// differently, or if an adapter cannot load an old value.
    template <class Visit> Result<void> each_change(const Snapshot& since, Visit&& visit) const {
        constexpr bool fits = std::is_invocable_v<Visit&, Entity, Delta<detail::PlainOf<Ts>>...>;
        static_assert(fits,
                      "stele: each_change's callback takes (Entity, stele::Delta<components>...)");
        static_assert((!detail::Term<Ts>::looked_up && ...), "stele: each_change takes no Lookup");
        return filter_.each_change(since, types_, [&](Entity entity, const Delta<void>* deltas) {
            if constexpr (fits) visit_deltas(entity, deltas, visit, Indices{});
        });
    }
    /// Like the other `each_change`, for one component given by name. Only entities that have the
    /// component match.
    Result<void> each_change(const Snapshot& since, std::string_view component,
                             detail::FunctionRef<void(Entity, Delta<Value>)> visit) const {
        return with(component).filter_.each_value_change(since, named(Role::component, component),
                                                         visit);
    }

    /// Starts a `Batch`, which adds or removes components and pairs on all matching entities.
    [[nodiscard]] Batch batch() const {
        require_writable();
        return Batch(filter_);
    }
    /// Despawns all but the first `kept` matching entities, as a single despawn. Returns the number
    /// of entities that were despawned, including the saved entities that cascades reached.
    ///
    /// Under a lock it returns 0, and the query runs when the queue reaches this command.
    std::size_t truncate(std::size_t kept) const {
        require_writable();
        return filter_.truncate(kept);
    }
    /// Despawns every matching entity, as `truncate(0)` does.
    std::size_t despawn_all() const { return truncate(0); }

  private:
    friend class World;
    template <class, bool, bool, class...> friend class SortedQuery;
    explicit BasicQuery(const detail::Filter& filter)
        : filter_(filter), types_{&type<Ts>(Role::component)...} {
        [[maybe_unused]] std::size_t next = 0;
        (add_term<Ts>(*types_[next++]), ...);
    }

    static constexpr void require_writable() {
        static_assert(Writable, "stele: a query of a const world cannot change it");
    }

    template <class T> [[nodiscard]] detail::TypeData& type(Role role) const {
        return filter_.world->template type<detail::PlainOf<T>>(role);
    }
    [[nodiscard]] detail::TypeData& named(Role role, TypeName given) const {
        return filter_.world->named_type(role, given.name);
    }

    template <class T> void add_term(const detail::TypeData& term) {
        if constexpr (!detail::Term<T>::optional) {
            filter_.add(term,
                        detail::Term<T>::looked_up ? detail::Need::looked_up : detail::Need::with,
                        true);
        } else if constexpr (!detail::Term<T>::looked_up) {
            filter_.add(term, detail::Need::optional, true);
        }
    }
    template <class... Us> [[nodiscard]] BasicQuery narrowed(Role role, bool wanted) const {
        static_assert((!detail::Term<Us>::optional && ...),
                      "stele: Optional goes among a query's own types, not in a filter");
        BasicQuery copy = *this;
        (copy.filter_.add(type<Us>(role), wanted, detail::Term<Us>::looked_up), ...);
        return copy;
    }
    [[nodiscard]] BasicQuery narrowed(Role role, TypeName given, bool wanted) const {
        BasicQuery copy = *this;
        copy.filter_.add(named(role, given), wanted, given.looked_up);
        return copy;
    }
    [[nodiscard]] BasicQuery paired(const detail::TypeData& relation, Entity target, bool wanted,
                                    bool looked_up) const {
        BasicQuery copy = *this;
        copy.filter_.add_pair(relation, target, wanted, looked_up);
        return copy;
    }
    [[nodiscard]] BasicQuery ordered(const detail::TypeData& relation) const {
        BasicQuery copy = *this;
        copy.filter_.order_by(relation);
        return copy;
    }

    [[nodiscard]] detail::KeyWrites key_writes(detail::KeyWrites how) const {
        [[maybe_unused]] std::size_t next = 0;
        return (Cursor<Ts>::writes_keys(*types_[next++]) || ...) ? how : detail::KeyWrites::none;
    }
    template <class Use, std::size_t... I>
    void with_cursors([[maybe_unused]] const detail::Run& run, std::index_sequence<I...>,
                      const Use& use) const {
        use(Cursor<Ts>(*types_[I], run)...);
    }
    template <class Visit, std::size_t... I>
    void visit_run(const detail::Run& run, Visit& visit, std::index_sequence<I...>) const {
        detail::visit_rows(run, visit, Cursor<Ts>(*types_[I], run)...);
    }
    template <class Visit, std::size_t... I>
    static void visit_deltas(Entity entity, [[maybe_unused]] const Delta<void>* deltas,
                             Visit& visit, std::index_sequence<I...>) {
        visit(entity,
              Delta<detail::PlainOf<Ts>>{static_cast<const detail::PlainOf<Ts>*>(deltas[I].before),
                                         static_cast<const detail::PlainOf<Ts>*>(deltas[I].after),
                                         deltas[I].changed}...);
    }
    template <class R, class... Us, class Visit, std::size_t... J>
    void visit_pairs(Visit& visit, std::index_sequence<J...>) const {
        using Payload = typename Cursor<R>::Object;
        constexpr bool tag = !detail::needs_storage<detail::PlainOf<R>>;
        [[maybe_unused]] const std::array<const detail::TypeData*, sizeof...(Us)> theirs{
            &type<Us>(Role::component)...};
        detail::TypeData& relation = type<R>(Role::relation);
        detail::RunPairs pairs(filter_, relation);

        const auto visit_some = [&](const detail::Run& run, const Cursor<Ts>... columns) {
            const Entity* sources = run.entities();
            for (const detail::RunPairs::Listed& pair : pairs.next(run)) {
                const Entity source = sources[pair.row];
                const Entity target = pair.target;
                [[maybe_unused]] const std::array<detail::Location, sizeof...(Us)> places{
                    theirs[J]->aspect->find(target)...};
                if (!(Cursor<Us>::serves(*theirs[J], places[J]) && ...)) continue;
                if constexpr (tag) {
                    visit(Entity(source), Entity(target), columns[pair.row]...,
                          Cursor<Us>::of(*theirs[J], target, places[J])...);
                } else {
                    if constexpr (!std::is_const_v<Payload>) {
                        detail::begin_edit(*filter_.world, relation, source, target);
                    }
                    visit(Entity(source), Entity(target), *reinterpret_cast<Payload*>(pair.payload),
                          columns[pair.row]..., Cursor<Us>::of(*theirs[J], target, places[J])...);
                }
            }
        };
        detail::Scan scan(with_relation<R>().filter_, key_writes(detail::KeyWrites::by_row));
        for (detail::Run run; scan.next(run);) {
            with_cursors(run, Indices{}, [&](const Cursor<Ts>&... columns) {
                do {
                    visit_some(run, columns...);
                } while (pairs.more());
            });
        }
    }

    detail::Filter filter_;
    std::array<const detail::TypeData*, sizeof...(Ts)> types_;
};

/// A query of a non-const world. `BasicQuery` documents its functions.
template <class... Ts> using Query = BasicQuery<true, Ts...>;
/// A query of a const world, in which every component is const.
template <class... Ts> using ConstQuery = BasicQuery<false, Ts...>;

} // namespace stele
