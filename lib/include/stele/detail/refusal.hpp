// What the compiler says of a type that cannot be saved.
//
// Each refusal is one error. Its text is fixed, so its condition names the type and the field, and
// compilers print that with it. It lies in a function that is neither constexpr nor part of a
// class, or else each use of those would be an error too.
#pragma once

#include <stele/detail/binding.hpp>
#include <stele/detail/standard_name.hpp>

#include <memory>

namespace stele::detail {

// Where a refused type is.
template <auto Field> struct InField;
template <class Whole> struct InType;
/// For a field that has no address.
template <class Owner, auto Name> struct InFieldOf;

template <std::size_t N> struct FieldName {
    char text[N];
};

// What is wrong with a type that is not refused everywhere.
template <class Held> struct BitField;
template <class Held> struct NoConstructor;

template <class T, class Place> inline constexpr bool can_save = false;

template <class T, template <class> class Kind> inline constexpr bool is_a = false;
template <class Held, template <class> class Kind>
inline constexpr bool is_a<Kind<Held>, Kind> = true;

template <class T> inline constexpr bool is_smart_pointer = false;
template <class T, class D> inline constexpr bool is_smart_pointer<std::unique_ptr<T, D>> = true;
template <class T> inline constexpr bool is_smart_pointer<std::shared_ptr<T>> = true;

template <class T> inline constexpr bool points_to_array = false;
template <template <class...> class Pointer, class T, class... Rest>
inline constexpr bool points_to_array<Pointer<T, Rest...>> = std::is_array_v<T>;

template <class T, class Place> void refuse_smart_pointer() {
    using Held = typename T::element_type;
    constexpr bool shared = std::is_same_v<T, std::shared_ptr<Held>>;
    if constexpr (points_to_array<T>) {
        static_assert(can_save<T, Place>,
                      "stele: a pointer to an array does not know its length; use a std::vector");
    } else if constexpr (shared && !std::is_const_v<Held>) {
        static_assert(can_save<T, Place>,
                      "stele: a shared_ptr to something mutable would lose its sharing; use an "
                      "entity for what is shared and hold its stele::Entity, or point to const");
    } else if constexpr (!shared && !std::is_same_v<T, std::unique_ptr<Held>>) {
        static_assert(can_save<T, Place>,
                      "stele: a load cannot make what a custom deleter frees; give the unique_ptr "
                      "a stele::Adapter, or list the field as transient(name)");
    } else if constexpr (!requires { sizeof(Held); }) {
        static_assert(can_save<T, Place>,
                      "stele: this points to an incomplete type; include its definition, or list "
                      "the field as transient(name)");
    } else if constexpr (!std::has_virtual_destructor_v<Held>) {
        static_assert(can_save<T, Place>,
                      "stele: a base class that is saved through a pointer needs a virtual "
                      "destructor; give it one, or use a std::variant");
    } else {
        static_assert(
            can_save<T, Place>,
            "stele: a pointer to a polymorphic type would lose the derived part; list "
            "the derived types with STELE_DERIVED(Base, First, Second), or make the class final");
    }
}

/// Stands for the binding of a type that has none.
template <class T, class Place> const Binding& refused() {
    constexpr std::string_view name = type_name(signature<T>());
    constexpr std::string_view standard = standard_name<T>;
    if constexpr (is_a<T, BitField>) {
        static_assert(can_save<T, Place>,
                      "stele: a bit-field cannot be listed; make it a whole integer, or give its "
                      "struct a stele::Adapter in place of STELE_FIELDS");
    } else if constexpr (is_a<T, NoConstructor>) {
        static_assert(can_save<T, Place>,
                      "stele: a load cannot make this type; give it a default constructor, or an "
                      "initialiser for each field, or a stele::Adapter");
    } else if constexpr (std::is_reference_v<T>) {
        static_assert(can_save<T, Place>,
                      "stele: a reference cannot be loaded; hold a value, or a stele::Entity");
    } else if constexpr (std::is_const_v<T>) {
        static_assert(
            can_save<T, Place>,
            "stele: a const field cannot be loaded; drop the const or list it as transient(name)");
    } else if constexpr (std::is_function_v<std::remove_pointer_t<T>> ||
                         std::is_member_pointer_v<T> || standard == "function" ||
                         standard == "move_only_function") {
        static_assert(can_save<T, Place>,
                      "stele: code cannot be saved; hold an enum or a name that chooses the "
                      "function, or list the field as transient(name)");
    } else if constexpr (std::is_same_v<T, const char*> || standard.ends_with("string_view") ||
                         standard == "span") {
        static_assert(can_save<T, Place>,
                      "stele: a view does not own what it shows; use a std::string or a "
                      "std::vector, or list the field as transient(name)");
    } else if constexpr (std::is_pointer_v<T> || standard == "reference_wrapper") {
        static_assert(can_save<T, Place>,
                      "stele: an address cannot be saved; use a stele::Entity for what is in the "
                      "world, a unique_ptr for what is owned, or a stele::Adapter that saves an "
                      "asset's name, or list the field as transient(name)");
    } else if constexpr (is_smart_pointer<T>) {
        refuse_smart_pointer<T, Place>();
    } else if constexpr (standard == "weak_ptr") {
        static_assert(can_save<T, Place>,
                      "stele: a weak_ptr would lose its owner; use an entity for what it points "
                      "to, and hold its stele::Entity, which also knows when that has gone");
    } else if constexpr (standard == "any") {
        static_assert(can_save<T, Place>,
                      "stele: a std::any does not say what it may hold; use a std::variant");
    } else if constexpr (standard == "atomic" || standard == "atomic_flag") {
        static_assert(can_save<T, Place>,
                      "stele: an atomic cannot move with its row; hold the plain value, and use "
                      "std::atomic_ref on it");
    } else if constexpr (standard.ends_with("mutex")) {
        static_assert(can_save<T, Place>,
                      "stele: a mutex has no value and cannot move with its row; hold it in a "
                      "unique_ptr, and list that as transient(name)");
    } else if constexpr (standard.ends_with("_distribution")) {
        static_assert(
            can_save<T, Place>,
            "stele: a distribution cannot be saved, since some have hidden state, and each "
            "standard library draws other numbers from them; save its parameters and the "
            "engine, and make the distribution where it is used");
    } else if constexpr (standard == "time_point") {
        static_assert(can_save<T, Place>,
                      "stele: the file clock has another epoch in each standard library; keep a "
                      "time point of std::chrono::system_clock instead");
    } else if constexpr (std::is_same_v<T, long double>) {
        static_assert(can_save<T, Place>,
                      "stele: long double differs between platforms; use double");
    } else if constexpr (std::is_same_v<T, wchar_t>) {
        static_assert(can_save<T, Place>,
                      "stele: wchar_t differs between platforms; use char16_t or char32_t");
    } else if constexpr (std::is_enum_v<T>) {
        static_assert(can_save<T, Place>, "stele: this enum needs STELE_ENUM, or STELE_FLAGS for a "
                                          "set of flags, in its own namespace or the global one");
    } else if constexpr (!std::is_class_v<T> && name.find("__int128") < name.size()) {
        static_assert(can_save<T, Place>,
                      "stele: files have no integers of more than 64 bits; hold two halves, or "
                      "give the type a stele::Adapter that saves them");
    } else if constexpr (name.find("glm::") < name.find('<')) {
        static_assert(can_save<T, Place>,
                      "stele: include <stele/glm.hpp> to save glm's vectors, matrices and "
                      "quaternions");
    } else {
        static_assert(
            can_save<T, Place>,
            "stele: this type cannot be saved; give it STELE_FIELDS (in its own namespace "
            "or the global one) or a stele::Adapter, or list the field as "
            "transient(name)");
    }
    static constexpr Binding none;
    return none;
}

} // namespace stele::detail
