// What the compiler can tell of where a class's fields lie.
#pragma once

#include <stele/detail/binding.hpp>

namespace stele::detail {

/// Not const, so that no linker merges two of them.
template <class T>
inline constinit DeclaringClass declaring_class{std::is_aggregate_v<T>, std::is_polymorphic_v<T>,
                                                alignof(T)};

template <class T, class Owner> void* address_of_owner(void* object) {
    return static_cast<Owner*>(static_cast<T*>(object));
}

template <class T> struct AnyEmptyBaseOf {
    template <class Base>
        requires(std::is_base_of_v<Base, T> && std::is_empty_v<Base>)
    operator Base() const; // NOLINT(google-explicit-constructor)
};

/// Only an aggregate shows what it starts with.
template <class Held, class Owner>
concept StartsWithEmptyBaseOf =
    std::is_aggregate_v<Held> && requires { Held{AnyEmptyBaseOf<Owner>{}}; };

template <class T> using PointerTo = T*;

/// Whether the `Owner` in a `T` is no virtual base. This cast ignores access.
template <class T, class Owner>
concept AtFixedPlace = requires(Owner* part) { PointerTo<T>(part); };

#if !defined(_MSC_VER) && __has_cpp_attribute(no_unique_address)
/// `next` lies in the padding at the end of `T`, if that has some and is no plain C struct.
template <class T> struct Followed {
    [[no_unique_address]] T first;
    char next;
};

struct WithEndPadding {
    int number = 0;
    char letter = 0;
    explicit WithEndPadding(int given = 0) : number(given) {}
};

template <class T> constexpr auto data_end_of() -> void* (*)(void*) {
    if constexpr (sizeof(Followed<WithEndPadding>) == sizeof(WithEndPadding) &&
                  !std::is_aggregate_v<T> && std::is_default_constructible_v<T> &&
                  !std::is_trivially_default_constructible_v<T>) {
        return [](void* object) -> void* { return &static_cast<Followed<T>*>(object)->next; };
    } else {
        return nullptr;
    }
}
#else
template <class T> constexpr auto data_end_of() -> void* (*)(void*) { return nullptr; }
#endif

template <class T> constexpr ClassLayout class_layout() {
    return {.checkable = true,
            .self = &declaring_class<T>,
            .dense = std::has_unique_object_representations_v<T>,
            .data_end = data_end_of<T>()};
}

} // namespace stele::detail
