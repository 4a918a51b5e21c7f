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

/// A listed field of type `Field` that `Owner` declares.
template <class Owner, class Field> struct Covers {
    template <class T> static constexpr bool whole = false;
    template <class T> static constexpr bool part = std::is_base_of_v<Owner, T>;
    template <class T> static constexpr std::size_t fields = std::is_same_v<Owner, T> ? 1 : 0;
    // NOLINTBEGIN(bugprone-sizeof-expression): the field may be a pointer
    static constexpr std::size_t size = sizeof(Field);
    /// A C array takes one for each element.
    template <class T>
    static constexpr std::size_t initialisers =
        fields<T> * size / sizeof(std::remove_all_extents_t<Field>);
    // NOLINTEND(bugprone-sizeof-expression)
};

/// A base that is listed as a whole.
template <class Base> struct CoversBase : Covers<void, char> {
    template <class T> static constexpr bool whole = std::is_same_v<Base, T>;
    template <class T> static constexpr bool part = std::is_base_of_v<Base, T>;
};

/// An entry that is no field.
struct CoversNothing : Covers<void, char> {
    static constexpr std::size_t size = 0;
};

template <class T, class... Listed> consteval bool lists_every_field();

template <class Base, class T>
concept ProperBase = std::is_base_of_v<Base, T> && !std::is_same_v<Base, T>;

/// Not copyable, so that `std::any` and its like do not take one for a value.
struct Probe {
    Probe() = default;
    Probe(const Probe&) = delete;
};

struct Anything {
    Probe probe{};
    template <class T> operator T() const;
};

template <class T> struct AnyBase {
    Probe probe{};
    template <ProperBase<T> Base> operator Base() const;
};

template <class T, class... Listed> struct CoveredBase {
    Probe probe{};
    template <ProperBase<T> Base> operator Base() const = delete;
    template <ProperBase<T> Base>
        requires(lists_every_field<Base, Listed...>())
    operator Base() const;
};

template <class Argument, std::size_t> using Repeat = Argument;

template <class T, class Argument, std::size_t... I>
consteval bool accepts(std::index_sequence<I...>) {
    return requires { T{Repeat<Argument, I>{}...}; };
}

template <class T, std::size_t N = 0> consteval std::size_t base_count() {
    if constexpr (accepts<T, AnyBase<T>>(std::make_index_sequence<N + 1>{})) {
        return base_count<T, N + 1>();
    } else {
        return N;
    }
}

/// A second way to count, for a struct with a field that `{}` cannot make. Big arrays defeat this
/// one.
template <class T, std::size_t N> consteval bool takes_values() {
    if constexpr (N <= 256) {
        return accepts<T, Anything>(std::make_index_sequence<N>{});
    } else {
        return false;
    }
}

template <class T, class... Listed> consteval bool lists_every_field() {
    if constexpr (std::is_empty_v<T> || (Listed::template whole<T> || ...)) {
        return true;
    } else if constexpr (std::is_union_v<T>) {
        // Its members overlap, so what matters is that those listed can fill it.
        return (Listed::size + ... + 0) >= sizeof(T);
    } else if constexpr (!std::is_aggregate_v<T>) {
        return (Listed::template part<T> || ...);
    } else {
        constexpr std::size_t bases = base_count<T>();
        return !takes<T, bases + (Listed::template fields<T> + ... + 1)> &&
               !takes_values<T, bases + (Listed::template initialisers<T> + ... + 1)>() &&
               (bases == 0 ||
                accepts<T, CoveredBase<T, Listed...>>(std::make_index_sequence<bases>{}));
    }
}

} // namespace stele::detail
