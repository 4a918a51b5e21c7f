#pragma once

#include <stele/detail/storage.hpp>

#include <algorithm>

namespace stele {

class World;

namespace detail {

/// Which tables a query visits.
class Filter {
  public:
    explicit Filter(const WorldData& world) : world_(&world), aspect_(world.main) {}

    /// A `UsageError` when the type is not in the aspect of those before it.
    void add(const TypeData& type, bool wanted);

    [[nodiscard]] const WorldData& world() const { return *world_; }
    [[nodiscard]] const TypeData& term(std::size_t index) const { return *terms_[index].type; }
    /// The world is locked meanwhile. Empty tables are left out.
    void each_table(FunctionRef<void(const TableData&)> visit) const;

  private:
    struct Term {
        const TypeData* type;
        bool wanted;
    };
    const WorldData* world_;
    const AspectData* aspect_;
    std::vector<Term> terms_;
};

/// A column as a query's loop indexes it.
template <class T> class Cursor {
  public:
    Cursor(const ColumnData& column, std::size_t rows) : first_(object_at<T>(column, 0)) {
        if constexpr (stored && !std::is_const_v<T>) {
            std::fill_n(column.marks, (rows - 1) / page_rows + 1, Mark::dirty);
        }
    }
    T& operator[](std::size_t row) const { return first_[stored ? row : 0]; }

  private:
    static constexpr bool stored = needs_storage<std::remove_const_t<T>>;
    T* first_;
};

} // namespace detail

/// The entities that have all of `Ts`. A type that is not const counts as written in every row
/// visited, which the next snapshot has to compare. A query can be kept, and is valid as long as
/// its world.
template <class... Ts> class Query {
    static_assert(detail::all_distinct<Ts...>, "stele: a query lists a component twice");

  public:
    template <class... Us> [[nodiscard]] Query with() const {
        return narrowed<Us...>(Role::component, true);
    }
    template <class... Us> [[nodiscard]] Query without() const {
        return narrowed<Us...>(Role::component, false);
    }
    /// Sources of these relations, whatever their targets.
    template <class... Rs> [[nodiscard]] Query with_relation() const {
        return narrowed<Rs...>(Role::relation, true);
    }
    template <class... Rs> [[nodiscard]] Query without_relation() const {
        return narrowed<Rs...>(Role::relation, false);
    }

    /// Calls `visit(Entity, Ts&...)` or `visit(Ts&...)`. Meanwhile values can be read and written,
    /// but spawning, despawning, and adding or removing components or pairs is a `UsageError`.
    template <class Visit> void each(Visit&& visit) const {
        static_assert(std::is_invocable_v<Visit&, Entity, Ts&...> ||
                          std::is_invocable_v<Visit&, Ts&...>,
                      "stele: a query's callback takes (Entity, components...) or (components...), "
                      "in the query's order and constness");
        filter_.each_table([&](const detail::TableData& table) {
            enter(table, visit, std::index_sequence_for<Ts...>{});
        });
    }

    [[nodiscard]] std::size_t count() const {
        std::size_t rows = 0;
        filter_.each_table([&](const detail::TableData& table) { rows += table.size; });
        return rows;
    }

  private:
    friend class World;
    explicit Query(const detail::WorldData& world) : filter_(world) {
        (filter_.add(world.type<Ts>(Role::component), true), ...);
    }

    template <class... Us> [[nodiscard]] Query narrowed(Role role, bool wanted) const {
        Query copy = *this;
        (copy.filter_.add(filter_.world().template type<Us>(role), wanted), ...);
        return copy;
    }

    template <class Visit, std::size_t... I>
    void enter(const detail::TableData& table, Visit& visit, std::index_sequence<I...>) const {
        loop(table.size, reinterpret_cast<const Entity*>(table.entities->objects), visit,
             detail::Cursor<Ts>(*filter_.term(I).columns[table.id], table.size)...);
    }

    template <class Visit>
    static void loop(std::size_t rows, [[maybe_unused]] const Entity* entities, Visit& visit,
                     detail::Cursor<Ts>... columns) {
        for (std::size_t row = 0; row < rows; ++row) {
            if constexpr (std::is_invocable_v<Visit&, Entity, Ts&...>) {
                visit(Entity(entities[row]), columns[row]...);
            } else if constexpr (std::is_invocable_v<Visit&, Ts&...>) {
                visit(columns[row]...);
            }
        }
    }

    detail::Filter filter_;
};

} // namespace stele
