// Finds out, at compile time, whether a list of fields leaves out any of an aggregate's.
#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>

namespace stele::detail {

/// Whether `T` has at least `N` bases and fields. Each `{}` initialises exactly one of them, also a
/// C array, and only the preprocessor can repeat `{}`.
template <class T, std::size_t N> inline constexpr bool takes = false;

// clang-format off
#define STELE_B2 {}, {}
#define STELE_B8 STELE_B2, STELE_B2, STELE_B2, STELE_B2
#define STELE_B32 STELE_B8, STELE_B8, STELE_B8, STELE_B8
#define STELE_T1(n, ...) template <class T> inline constexpr bool takes<T, (n)> = requires { T{__VA_ARGS__}; };
#define STELE_T2(n, ...) STELE_T1(n, __VA_ARGS__) STELE_T1((n) + 1, __VA_ARGS__, {})
#define STELE_T4(n, ...) STELE_T2(n, __VA_ARGS__) STELE_T2((n) + 2, __VA_ARGS__, STELE_B2)
#define STELE_T8(n, ...) STELE_T4(n, __VA_ARGS__) STELE_T4((n) + 4, __VA_ARGS__, STELE_B2, STELE_B2)
#define STELE_T16(n, ...) STELE_T8(n, __VA_ARGS__) STELE_T8((n) + 8, __VA_ARGS__, STELE_B8)
#define STELE_T32(n, ...) STELE_T16(n, __VA_ARGS__) STELE_T16((n) + 16, __VA_ARGS__, STELE_B8, STELE_B8)
STELE_T32(1, {})
STELE_T32(33, {}, STELE_B32)
STELE_T32(65, {}, STELE_B32, STELE_B32)
// clang-format on
#undef STELE_B2
#undef STELE_B8
#undef STELE_B32
#undef STELE_T1
#undef STELE_T2
#undef STELE_T4
#undef STELE_T8
#undef STELE_T16
#undef STELE_T32

/// `Owners` has, for each listed field, the class that declares it.
template <class T, class... Owners> consteval bool lists_every_field();

template <class Base, class T>
concept ProperBase = std::is_base_of_v<Base, T> && !std::is_same_v<Base, T>;

template <class T> struct AnyBase {
    template <ProperBase<T> Base> operator Base() const;
};

template <class T, class... Owners> struct ListedBase {
    template <ProperBase<T> Base> operator Base() const = delete;
    template <ProperBase<T> Base>
        requires(lists_every_field<Base, Owners...>())
    operator Base() const;
};

template <class Probe, std::size_t> using Repeat = Probe;

template <class T, class Probe, std::size_t... I>
consteval bool accepts(std::index_sequence<I...>) {
    return requires { T{Repeat<Probe, I>{}...}; };
}

template <class T, std::size_t N = 0> consteval std::size_t base_count() {
    if constexpr (accepts<T, AnyBase<T>>(std::make_index_sequence<N + 1>{})) {
        return base_count<T, N + 1>();
    } else {
        return N;
    }
}

template <class T, class... Owners> consteval bool lists_every_field() {
    if constexpr (std::is_empty_v<T>) {
        return true;
    } else if constexpr (!std::is_aggregate_v<T>) {
        return (std::is_base_of_v<Owners, T> || ...);
    } else {
        constexpr std::size_t bases = base_count<T>();
        constexpr std::size_t own = (std::size_t{std::is_same_v<Owners, T>} + ... + 0);
        return !takes<T, bases + own + 1> && (bases == 0 || accepts<T, ListedBase<T, Owners...>>(
                                                                std::make_index_sequence<bases>{}));
    }
}

} // namespace stele::detail
