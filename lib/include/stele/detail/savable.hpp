// Which C++ types can be saved, and which part of any other is at fault.
#pragma once

#include <stele/detail/construct.hpp>
#include <stele/detail/listing.hpp>
#include <stele/detail/refusal.hpp>
#include <stele/entity.hpp>

namespace stele::detail {

template <class T> const Binding& binding_of();

template <class T>
concept HasFields = requires { stele_fields(SteleTag<T>{}); };
template <class T>
concept HasValues = requires { stele_enum(SteleTag<T>{}); };
template <class T>
concept HasFlags = requires { stele_flags(SteleTag<T>{}); };

/// Whether the game has described `T` itself.
template <class T>
inline constexpr bool has_description =
    HasFields<T> || HasAdapter<T> || HasValues<T> || HasFlags<T>;

/// Plain `char` is `u8` and an enum of unstated width is signed, whatever this compiler makes of
/// them.
template <class T> consteval TypeKind integer_kind() {
    if constexpr (std::is_enum_v<T>) {
        using Width = std::underlying_type_t<T>;
        if constexpr (requires { T{Width{}}; }) {
            return std::is_same_v<Width, bool> ? TypeKind::u8 : integer_kind<Width>();
        } else {
            return integer_kind<std::make_signed_t<Width>>();
        }
    } else {
        static_assert(!std::is_same_v<T, wchar_t>,
                      "stele: wchar_t differs between platforms; use char16_t or char32_t");
        constexpr bool is_signed = std::is_signed_v<T> && !std::is_same_v<T, char>;
        constexpr int step = sizeof(T) == 1 ? 0 : sizeof(T) == 2 ? 1 : sizeof(T) == 4 ? 2 : 3;
        return static_cast<TypeKind>(static_cast<int>(is_signed ? TypeKind::i8 : TypeKind::u8) +
                                     step);
    }
}

template <class T>
concept Integer = (std::is_integral_v<T> && sizeof(T) <= 8 && !std::is_same_v<T, wchar_t>) ||
                  std::is_same_v<T, std::byte>;

/// For the types that the game has not described itself. Other headers specialise it, and may name
/// the types that theirs hold as `Parts`.
template <class T> struct Bind {
    static constexpr bool refuses = true;
};

template <class T>
concept Scalar = Integer<T> || std::is_same_v<T, float> || std::is_same_v<T, double> ||
                 std::is_same_v<T, Entity>;

template <Scalar T> struct Bind<T> {
    static constexpr Binding make() {
        if constexpr (std::is_same_v<T, bool>) {
            return {.scalar = TypeKind::boolean};
        } else if constexpr (Integer<T>) {
            return {.scalar = integer_kind<T>()};
        } else if constexpr (std::is_same_v<T, Entity>) {
            return {.scalar = TypeKind::entity};
        } else {
            return {.scalar = sizeof(T) == 4 ? TypeKind::f32 : TypeKind::f64};
        }
    }
};

/// The types that a built-in one holds. Asking must not instantiate their bindings, so no `Bind`
/// has a static member whose type is deduced from them.
template <class T> constexpr auto parts_of() {
    if constexpr (requires { typename Bind<T>::Parts; }) {
        return typename Bind<T>::Parts{};
    } else if constexpr (std::is_array_v<T>) {
        return Pack<std::remove_extent_t<T>>{};
    } else if constexpr (requires { typename T::value_type; }) {
        return Pack<typename T::value_type>{};
    } else {
        return Pack<>{};
    }
}

struct Accepted {
    template <class Next> constexpr Next operator|(Next next) const { return next; }
};
template <class T> struct Refused {
    using Type = T;
    template <class Next> constexpr Refused operator|(Next) const { return {}; }
};

template <class T, int Depth> constexpr auto find_refused();

template <int Depth, class... Ts> constexpr auto find_refused(Pack<Ts...>) {
    return (Accepted{} | ... | find_refused<Ts, Depth>());
}

/// A load has to make the elements of a list, but finds those of an array or tuple in place.
template <class Whole, class... Ts> constexpr auto find_unmade(Pack<Ts...>) {
    if constexpr (std::is_array_v<Whole> || requires { sizeof(std::tuple_size<Whole>); }) {
        return Accepted{};
    } else {
        return (Accepted{} | ... |
                std::conditional_t<Constructible<Ts>, Accepted, Refused<NoConstructor<Ts>>>{});
    }
}

/// Looks through containers, so that a refusal can name the field that holds them. A container may
/// hold itself, so it gives up at some depth; the bindings below that then refuse for themselves.
template <class T, int Depth> constexpr auto find_refused() {
    if constexpr (std::is_reference_v<T> || std::is_const_v<T>) {
        return Refused<T>{};
    } else if constexpr (has_description<T> || Depth == 0) {
        return Accepted{};
    } else if constexpr (requires { Bind<T>::refuses; }) {
        return std::conditional_t<std::is_empty_v<T>, Accepted, Refused<T>>{};
    } else {
        return find_refused<Depth - 1>(parts_of<T>()) | find_unmade<T>(parts_of<T>());
    }
}

template <class T> using RefusalOf = decltype(find_refused<T, 8>());
template <class T> inline constexpr bool is_accepted = std::is_same_v<RefusalOf<T>, Accepted>;

} // namespace stele::detail
