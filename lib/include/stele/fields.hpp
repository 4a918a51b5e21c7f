/// @file
/// The macros that describe a game's types to stele.
///
/// Write each macro in the namespace of its type, or in the global namespace. If the type's name
/// contains a comma, put the name in parentheses. To rename a listed item, write `was(name, "old")`
/// in place of `name`. `was` takes up to four old names.
#pragma once

#include <stele/detail/listing.hpp>

/// Lists the fields of a struct or class, so that stele can save it.
///
///     STELE_FIELDS(Sprite, file, transient(texture), removed("tint"));
///     template <class T> STELE_FIELDS(Range<T>, low, high);
///     class Wallet { int coins_ = 0; friend STELE_FIELDS(Wallet, coins_); };
///
/// Besides the names of fields, the list can contain these items:
///
/// - `base(Type)` includes the fields from the macro of a base class. You can also list a base's
///   fields directly.
/// - `transient(name)` marks a field that is not saved.
/// - `was(name, "old")` gives a field's name in older saves.
/// - `removed("old")` lets a load drop a field that older saves have. It takes up to four names,
///   and can be repeated.
/// - `skip_rest()` allows the list to leave fields out.
///
/// Without `skip_rest()`, leaving out a field of an aggregate is a compile error. For any other
/// class, the schema refuses the type if its memory layout shows that a field is missing.
#define STELE_FIELDS(T, ...) \
    STELE_DETAIL_LISTING(stele_fields, T, list_fields, STELE_DETAIL_FIELD, __VA_ARGS__)

/// Lists the values of an enum, so that they are saved by name. A value that is not listed is saved
/// as a number.
#define STELE_ENUM(E, ...) \
    STELE_DETAIL_LISTING(stele_enum, E, list_values<SteleSelf>, STELE_DETAIL_VALUE, __VA_ARGS__)

/// Lists the bits of an enum that is a set of flags. A value is saved as the names of its set bits,
/// and a bit without a name is saved as a number. List `none` and masks of several bits only if
/// older saves stored them as values of a `STELE_ENUM`.
///
///     STELE_FLAGS(Status, burning, wet, was(frozen, "iced"));
#define STELE_FLAGS(E, ...) \
    STELE_DETAIL_LISTING(stele_flags, E, list_values<SteleSelf>, STELE_DETAIL_VALUE, __VA_ARGS__)

/// Names the alternatives of a `std::variant`, in order. Write it in the global namespace.
///
/// Without this macro, an alternative gets the name from its own macro, or the name of its kind,
/// such as `f32`.
#define STELE_VARIANT(V, ...) \
    STELE_DETAIL_LISTING(stele_variant, V, list_names, STELE_DETAIL_NAME, __VA_ARGS__)

/// Lists the classes that a `unique_ptr` or `shared_ptr` to `Base` may point to. Files identify
/// each class by its name in this list, without the namespace. `Base` itself is included if it can
/// be constructed and saved. Saving an object of any other class is an error.
///
///     STELE_DERIVED(Shape, Circle, Box, was(Ring, "Donut"));
#define STELE_DERIVED(Base, ...) \
    STELE_DETAIL_LISTING(stele_derived, Base, list_fields, STELE_DETAIL_TYPE, __VA_ARGS__)

/// Declares that a container from another library is saved as a list. The container needs
/// `value_type`, iterators, `size`, `clear` and `push_back`. Only its elements are saved.
///
///     template <class T, std::size_t N> STELE_LIST(absl::InlinedVector<T, N>);
///
/// A load fails if the file has more elements than the container's `max_size()`. If the container
/// has neither `max_size` nor `reserve`, the limit is its `capacity()`.
#define STELE_LIST(...) STELE_DETAIL_CONTAINER(stele_list, __VA_ARGS__)

/// Declares that a container from another library is saved as a map or multimap, in the order of
/// its keys. The container needs `key_type`, `mapped_type`, `value_type`, iterators, `size`,
/// `clear` and `insert`.
///
///     template <class... Ts> STELE_MAP(absl::flat_hash_map<Ts...>);
#define STELE_MAP(...) STELE_DETAIL_CONTAINER(stele_map, __VA_ARGS__)

/// Declares that a container from another library is saved as a set or multiset. Write it as you
/// would `STELE_MAP`.
#define STELE_SET(...) STELE_DETAIL_CONTAINER(stele_set, __VA_ARGS__)
