// The macros that describe a game's types. Write each in the namespace of its type, or in the
// global namespace. Put a type whose name has a comma in parentheses. In each of them,
// `was(name, "old")` lists something that older saves know by another name, or by up to four.
#pragma once

#include <stele/detail/listing.hpp>

/// Lists a struct's fields. Those of a base are listed too, or taken from its own macro with
/// `base(Type)`. A field that is not to be saved is listed as `transient(name)`. Leaving one out of
/// an aggregate does not compile, and a schema refuses any other class whose layout shows the hole,
/// unless the list has `skip_rest()`. `removed("old")` lets a load drop a field of older saves; it
/// takes up to four names, and can be repeated.
///
///     STELE_FIELDS(Sprite, file, transient(texture), removed("tint"));
///     template <class T> STELE_FIELDS(Range<T>, low, high);
///     class Wallet { int coins_ = 0; friend STELE_FIELDS(Wallet, coins_); };
#define STELE_FIELDS(T, ...) \
    STELE_DETAIL_LISTING(stele_fields, T, list_fields, STELE_DETAIL_FIELD, __VA_ARGS__)

/// Names an enum's values. Those left out are saved as numbers.
#define STELE_ENUM(E, ...) \
    STELE_DETAIL_LISTING(stele_enum, E, list_values<SteleSelf>, STELE_DETAIL_VALUE, __VA_ARGS__)

/// Names the bits of an enum that is a set of flags. It is saved as the set of the names of the
/// bits that are set, and the numbers of those that have none. List `none` and masks of several
/// bits only if older saves have them as values of a `STELE_ENUM`.
///
///     STELE_FLAGS(Status, burning, wet, was(frozen, "iced"));
#define STELE_FLAGS(E, ...) \
    STELE_DETAIL_LISTING(stele_flags, E, list_values<SteleSelf>, STELE_DETAIL_VALUE, __VA_ARGS__)

/// Names a `std::variant`'s alternatives, in order; write it in the global namespace. Without it,
/// an alternative has the name in its own macro, or that of its kind, such as `f32`.
#define STELE_VARIANT(V, ...) \
    STELE_DETAIL_LISTING(stele_variant, V, list_names, STELE_DETAIL_NAME, __VA_ARGS__)

/// Lists the classes that a `unique_ptr` or `shared_ptr` to `Base` may point to. Files know each by
/// its name here, without its namespace. `Base` counts too, if it can be made and saved. Saving an
/// object of any other class is an error.
///
///     STELE_DERIVED(Shape, Circle, Box, was(Ring, "Donut"));
#define STELE_DERIVED(Base, ...) \
    STELE_DETAIL_LISTING(stele_derived, Base, list_fields, STELE_DETAIL_TYPE, __VA_ARGS__)

/// Says that a container of another library is a list. It needs `value_type`, iterators, `size`,
/// `clear` and `push_back`. Only its elements are saved.
///
///     template <class T, std::size_t N> STELE_LIST(absl::InlinedVector<T, N>);
///
/// A load fails if a file holds more elements than the container's `max_size()`. One that lacks
/// both that and `reserve` is held to its `capacity()`.
#define STELE_LIST(...) STELE_DETAIL_CONTAINER(stele_list, __VA_ARGS__)

/// The same for a map or multimap, which is saved in the order of its keys. It needs `key_type`,
/// `mapped_type` and `value_type`, iterators, `size`, `clear` and `insert`.
///
///     template <class... Ts> STELE_MAP(absl::flat_hash_map<Ts...>);
#define STELE_MAP(...) STELE_DETAIL_CONTAINER(stele_map, __VA_ARGS__)

/// The same for a set or multiset.
#define STELE_SET(...) STELE_DETAIL_CONTAINER(stele_set, __VA_ARGS__)
