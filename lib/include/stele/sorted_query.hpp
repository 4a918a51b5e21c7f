/// @file
/// Queries that visit entities in an order of your choice.
#pragma once

#include <stele/detail/cursor.hpp>
#include <stele/detail/sort_keys.hpp>

#include <functional>

namespace stele {

template <bool Writable, class... Ts> class BasicQuery;

namespace detail {

template <class T> using ConstArgument = typename Cursor<T, false>::Argument;

/// The position of the first of `Ts` that `Function` takes, once for each of `Times`. It is their
/// number if there is none.
template <class Function, class Times, class... Ts> inline constexpr std::size_t first_taken = 0;

template <class Function, std::size_t... I, class T, class... Ts>
inline constexpr std::size_t first_taken<Function, std::index_sequence<I...>, T, Ts...> = [] {
    if constexpr (std::is_invocable_v<const Function&, Repeat<ConstArgument<T>, I>...>) {
        return std::size_t{0};
    } else {
        return 1 + first_taken<Function, std::index_sequence<I...>, Ts...>;
    }
}();

/// Calls a key with as much of a row as it takes.
template <class... Ts, class Key>
decltype(auto) key_of_row(const Key& key, const Entity entity, ConstArgument<Ts>... values) {
    if constexpr (std::is_invocable_v<const Key&, const Entity&, ConstArgument<Ts>...>) {
        return std::invoke(key, entity, values...);
    } else if constexpr (std::is_invocable_v<const Key&, ConstArgument<Ts>...>) {
        return std::invoke(key, values...);
    } else if constexpr (constexpr std::size_t one =
                             first_taken<Key, std::index_sequence<0>, Ts...>;
                         one < sizeof...(Ts)) {
        return std::invoke(key, std::get<one>(std::tie(values...)));
    } else if constexpr (std::is_invocable_v<const Key&, const Entity&>) {
        return std::invoke(key, entity);
    } else {
        static_assert(sizeof(Key) == 0,
                      "stele: a key takes what the query's callback does, with every component "
                      "const; or one of the query's components; or only the Entity");
        return 0;
    }
}

} // namespace detail

/// A query that visits its entities in the order of a key or a comparison. Get it from
/// `BasicQuery::sorted_by` or `BasicQuery::sorted`. Each function does what the `BasicQuery`
/// function of the same name does.
///
/// It sorts at the start of each call. A loop can therefore write the key, which affects only the
/// next loop.
template <class Function, bool ByKey, bool Writable, class... Ts> class SortedQuery {
    using Query = BasicQuery<Writable, Ts...>;
    using Indices = std::index_sequence_for<Ts...>;

  public:
    template <class Visit> void each(Visit&& visit) const {
        run([&](const Query& query) { query.each(visit); });
    }
    template <class R, class... Us, class Visit> void each_pair(Visit&& visit) const {
        run([&](const Query& query) { query.template each_pair<R, Us...>(visit); });
    }
    template <class Visit> void each_immediate(Visit&& visit) const {
        run([&](const Query& query) { query.each_immediate(visit); });
    }
    [[nodiscard]] typename Query::Iterator begin() const {
        return run([](const Query& query) { return query.begin(); });
    }
    [[nodiscard]] std::default_sentinel_t end() const { return {}; }
    [[nodiscard]] Entity first() const {
        return run([](const Query& query) { return query.first(); });
    }
    [[nodiscard]] std::vector<Entity> entities() const {
        return run([](const Query& query) { return query.entities(); });
    }

  private:
    friend Query;
    SortedQuery(const Query& query, Function function)
        : query_(query), function_(std::move(function)) {}

    template <class Use> auto run(const Use& use) const {
        const auto rank = [this](const detail::Run& rows, detail::Ranked* out) {
            this->rank_rows(rows, out, Indices{});
        };
        const auto compare = [this](Entity a, Entity b) { return this->compare_rows(a, b); };
        const detail::Sorter sorter{identity(), ranks(), rank, compare};
        Query query = query_;
        query.filter_.sorter = &sorter;
        return use(query);
    }

    [[nodiscard]] std::uint64_t identity() const {
        std::uint64_t which = 0;
        if constexpr (std::is_scalar_v<Function>) {
            std::memcpy(&which, &function_, (std::min)(sizeof which, sizeof(Function)));
        }
        return which + reinterpret_cast<std::uintptr_t>(&detail::type_anchor<Function>);
    }

    /// Whether the key is one number.
    static constexpr bool ranks() {
        if constexpr (ByKey) {
            return detail::NumberKey<std::remove_cvref_t<decltype(detail::key_of_row<Ts...>(
                std::declval<Function>(), {}, std::declval<detail::ConstArgument<Ts>>()...))>>;
        } else {
            return false;
        }
    }

    template <std::size_t... I>
    void rank_rows(const detail::Run& rows, detail::Ranked* out, std::index_sequence<I...>) const {
        if constexpr (ranks()) {
            auto rank = [&](const Entity entity, detail::ConstArgument<Ts>... values) {
                (out++)->rank =
                    detail::rank_of(detail::key_of_row<Ts...>(function_, entity, values...));
            };
            detail::visit_rows(rows, rank, detail::Cursor<Ts, false>(*query_.types_[I], rows)...);
        }
    }

    template <std::size_t I> [[nodiscard]] decltype(auto) component(Entity entity) const {
        using T = std::tuple_element_t<I, std::tuple<Ts...>>;
        return detail::Cursor<T, false>::of(*query_.types_[I], entity);
    }
    template <std::size_t... I>
    [[nodiscard]] decltype(auto) key(Entity entity, std::index_sequence<I...>) const {
        return detail::key_of_row<Ts...>(function_, entity, component<I>(entity)...);
    }

    [[nodiscard]] int compare_rows(Entity a, Entity b) const {
        const auto compare = [this](const auto& x, const auto& y) {
            return int{bool(std::invoke(function_, y, x))} -
                   int{bool(std::invoke(function_, x, y))};
        };
        if constexpr (ByKey) {
            return detail::compare_keys(key(a, Indices{}), key(b, Indices{}));
        } else if constexpr (constexpr std::size_t one =
                                 detail::first_taken<Function, std::index_sequence<0, 1>, Ts...>;
                             one < sizeof...(Ts)) {
            return compare(component<one>(a), component<one>(b));
        } else if constexpr (std::is_invocable_v<const Function&, const Entity&, const Entity&>) {
            return compare(a, b);
        } else {
            static_assert(ByKey, "stele: a comparison takes two of one of the query's components, "
                                 "as const, or two entities");
            return 0;
        }
    }

    Query query_;
    Function function_;
};

} // namespace stele
