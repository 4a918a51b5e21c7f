// From a query's terms to what its callback gets.
#pragma once

#include <stele/detail/filter.hpp>

namespace stele::detail {

template <class T> struct Term {
    using Object = T;
    static constexpr bool optional = false;
    static constexpr bool looked_up = false;
};
template <class T> struct Term<Optional<T>> : Term<T> {
    static constexpr bool optional = true;
};
template <class T> struct Term<Lookup<T>> : Term<T> {
    static constexpr bool looked_up = true;
};
template <class T> struct Term<const Optional<T>> : Term<Optional<const T>> {};
template <class T> struct Term<const Lookup<T>> : Term<Lookup<const T>> {};

template <class T> using PlainOf = std::remove_const_t<typename Term<T>::Object>;

/// One term over one run. Unless its type is const, it marks the pages that it hands out.
template <class T, bool Writable> class Cursor {
  public:
    using Object = std::conditional_t<Writable, typename Term<T>::Object, const PlainOf<T>>;
    using Argument = std::conditional_t<Term<T>::optional, Object*, Object&>;

    /// Whether the rows of a run can have their keys written.
    static bool writes_keys([[maybe_unused]] const TypeData& type) {
        return writable && !Term<T>::looked_up && type.indexed != 0;
    }

    Cursor() = default;
    Cursor(const TypeData& type, const Run& run) : type_(&type), entities_(run.entities()) {
        if constexpr (!Term<T>::looked_up) {
            const ColumnData* column = type.columns[run.table->id];
            if (Term<T>::optional && column == nullptr) return;
            first_ = object_at<Object>(*column, run.first);
            if constexpr (writable) {
                if (type.indexed != 0) hand_out(type, run);
                const std::size_t last = (run.first + run.count - 1) / page_rows;
                for (std::size_t page = run.first / page_rows; page < last;) {
                    mark_referenced(column->marks[++page]);
                }
            }
        }
    }

    Argument operator[](std::size_t row) const {
        if constexpr (Term<T>::looked_up) {
            return of(*type_, entities_[row]);
        } else if constexpr (Term<T>::optional) {
            return first_ == nullptr ? nullptr : first_ + (stored ? row : 0);
        } else {
            return first_[stored ? row : 0];
        }
    }

    /// The same for an entity anywhere, which has the type unless that is optional.
    static Argument of(const TypeData& type, Entity entity) {
        auto* const object = object_in_table<Object>(type, entity);
        if (writable && type.indexed != 0 && object != nullptr) hand_out(type, entity);
        if constexpr (Term<T>::optional) {
            return object;
        } else {
            return *object;
        }
    }

    /// Whether `of` has an answer for the entity at this place in the type's aspect.
    static bool serves(const TypeData& type, Location place) {
        return Term<T>::optional || type.columns[place.table] != nullptr;
    }
    /// `of`, where it has.
    static Argument of(const TypeData& type, Entity entity, Location place) {
        if constexpr (Term<T>::optional) {
            return of(type, entity);
        } else {
            if (writable && type.indexed != 0) hand_out(type, entity);
            return *object_at<Object>(*type.columns[place.table], place.row);
        }
    }

    [[nodiscard]] std::span<Object> span(std::size_t rows) const {
        return {first_, first_ == nullptr ? 0 : rows};
    }

  private:
    static constexpr bool stored = needs_storage<PlainOf<T>>;
    static constexpr bool writable = stored && !std::is_const_v<Object>;
    Object* first_ = nullptr;
    const TypeData* type_ = nullptr;
    const Entity* entities_ = nullptr;
};

/// Whether `visit` takes these arguments, with or without an entity before them.
template <class Visit, class... Arguments>
inline constexpr bool visits_with = std::is_invocable_v<Visit&, const Entity&, Arguments...> ||
                                    std::is_invocable_v<Visit&, Arguments...>;

template <class Visit, class... Arguments>
void call_for_row(Visit& visit, Arguments&&... arguments) {
    static_assert(
        !std::is_same_v<std::invoke_result_t<Visit&, Arguments...>, bool>,
        "stele: a query's callback cannot stop it by returning a bool; use range-for and break");
    visit(std::forward<Arguments>(arguments)...);
}

template <class Visit, class... Cursors>
void visit_rows(const Run& run, Visit& visit, Cursors... columns) {
    [[maybe_unused]] const Entity* entities = run.entities();
    for (std::size_t row = 0, rows = run.count; row < rows; ++row) {
        if constexpr (std::is_invocable_v<Visit&, const Entity&, typename Cursors::Argument...>) {
            const Entity entity = entities[row];
            call_for_row(visit, entity, columns[row]...);
        } else if constexpr (std::is_invocable_v<Visit&, typename Cursors::Argument...>) {
            call_for_row(visit, columns[row]...);
        }
    }
}

} // namespace stele::detail
