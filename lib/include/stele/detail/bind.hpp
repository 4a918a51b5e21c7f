// Chooses the binding of a C++ type, and how a column holds it.
#pragma once

#include <stele/detail/bind_adapted.hpp>
#include <stele/detail/bind_listed.hpp>

#include <new>

namespace stele::detail {

template <class T> constexpr Binding make_binding() {
    Binding made;
    if constexpr (HasWholeAdapter<T>) {
        made = bind_adapted<T>();
    } else if constexpr (HasAdapter<T>) {
        return made;
    } else if constexpr (HasValues<T>) {
        made = {.form = Form::enumeration,
                .scalar = integer_kind<T>(),
                .name = stele_enum(SteleTag<T>{}).type_name,
                .enumerators = values_of<T>};
    } else if constexpr (HasFields<T>) {
        made = bind_struct<T>(stele_fields(SteleTag<T>{}));
    } else if constexpr (requires { Bind<T>::refuses; }) {
        made.form = Form::structure; // a tag
    } else {
        made = Bind<T>::make();
    }
    made.size = sizeof(T); // NOLINT(bugprone-sizeof-expression): T may be a pointer
    made.alignment = alignof(T);
    made.trivially_copyable = std::is_trivially_copyable_v<T>;
    return made;
}

template <class T, class... Entries> consteval bool lists_all(const FieldList<Entries...>&) {
    if constexpr (std::is_aggregate_v<T> && (!is_without_address<Entries> && ...)) {
        return lists_every_field<T, typename Listing<Entries>::Cover...>();
    } else {
        return true;
    }
}

template <class T> const Binding& binding_of() {
    static_assert(!HasAdapter<T> || HasWholeAdapter<T>,
                  "stele: an Adapter needs static save(value, Context) and load(saved, Context)");
    if constexpr (HasFields<T> && !HasAdapter<T>) {
        static_assert(lists_all<T>(stele_fields(SteleTag<T>{})),
                      "stele: STELE_FIELDS leaves out a field of this struct; list it, or list it "
                      "as transient(name)");
    }
    if constexpr (is_accepted<T>) {
        static constexpr Binding binding = make_binding<T>();
        return binding;
    } else {
        return refused<typename RefusalOf<T>::Type, InType<T>>();
    }
}

template <class T> constexpr bool has_refusal();

template <class Entry> constexpr bool is_refused_entry() {
    if constexpr (requires { typename Listing<Entry>::Saved; }) {
        return has_refusal<std::remove_all_extents_t<typename Listing<Entry>::Saved>>();
    } else {
        return is_without_address<Entry>;
    }
}

/// Whether `T` or a field of it is refused, which says more than that it cannot be made or moved.
template <class T> constexpr bool has_refusal() {
    if constexpr (HasFields<T> && !HasAdapter<T>) {
        return []<class... Entries>(const FieldList<Entries...>&) {
            return (is_refused_entry<Entries>() || ...);
        }(stele_fields(SteleTag<T>{}));
    } else {
        return !is_accepted<T>;
    }
}

template <class T, bool Described> const Binding& unstorable() {
    if constexpr (Described && has_refusal<T>()) {
        return binding_of<T>();
    } else {
        static_assert(std::is_default_constructible_v<T>,
                      "stele: a component, payload or resource needs a default constructor");
        static_assert(!std::is_default_constructible_v<T>,
                      "stele: a component or resource must be movable");
        static constexpr Binding none;
        return none;
    }
}

template <class T> inline constexpr bool needs_storage = !std::is_empty_v<T> || HasAdapter<T>;

template <class T> constexpr Storable make_storable(BindingOf binding) {
    Storable storable{.binding = binding, .empty = !needs_storage<T>};
    storable.construct = [](void* first, std::size_t count) noexcept {
        for (std::size_t i = 0; i < count; ++i) {
            ::new (static_cast<void*>(static_cast<T*>(first) + i)) T();
        }
    };
    if constexpr (!std::is_trivially_copyable_v<T>) {
        storable.destroy = [](void* first, std::size_t count) {
            std::destroy_n(static_cast<T*>(first), count);
        };
        storable.move = [](void* to, void* from, std::size_t count) noexcept {
            std::uninitialized_move_n(static_cast<T*>(from), count, static_cast<T*>(to));
        };
    }
    return storable;
}

/// Shows nothing of a `T`.
template <class T> const Binding& opaque_binding() {
    // NOLINTNEXTLINE(bugprone-sizeof-expression): T may be a pointer
    static constexpr Binding binding{
        .form = Form::structure, .size = sizeof(T), .alignment = alignof(T)};
    return binding;
}

template <class T, bool Described> constexpr Storable checked_storable() {
    if constexpr (!std::is_default_constructible_v<T> ||
                  !(std::is_trivially_copyable_v<T> || std::is_move_constructible_v<T>)) {
        return {.binding = &unstorable<T, Described>};
    } else if constexpr (Described) {
        return make_storable<T>(&binding_of<T>);
    } else {
        return make_storable<T>(&opaque_binding<T>);
    }
}

template <class T> inline constexpr Storable storable_of = checked_storable<T, true>();
template <class T> inline constexpr Storable opaque_storable = checked_storable<T, false>();

} // namespace stele::detail
