// From a pointer to a member to the path and the type of an index's key.
#pragma once

#include <stele/detail/bind.hpp>

namespace stele::detail {

/// Null unless the list has the field, as one that is saved.
template <auto Field, class... Entries>
constexpr const char* listed_name(const FieldList<Entries...>& list) {
    std::size_t at = 0;
    const bool listed =
        ((std::is_same_v<Entries, ListedField<Field, false>> || (++at, false)) || ...);
    return listed ? list.fields[at].name : nullptr;
}

template <class T, auto Field> constexpr const char* listed_name() {
    if constexpr (HasFields<T> && !HasAdapter<T>) {
        return listed_name<Field>(stele_fields(SteleTag<T>{}));
    } else {
        return nullptr;
    }
}

template <auto Field> using OwnerOf = typename MemberPointer<decltype(Field)>::Owner;

/// A field of the component `T`, which may have it from a base.
template <class T, auto Field> struct KeyPath {
    using Key = typename MemberPointer<decltype(Field)>::Type;
    static constexpr const char* own = listed_name<T, Field>();
    static constexpr const char* path = own != nullptr ? own : listed_name<OwnerOf<Field>, Field>();
    static_assert(path != nullptr && std::is_base_of_v<OwnerOf<Field>, T> && !HasAdapter<T>,
                  "stele: an index needs a field that the component's STELE_FIELDS lists, and not "
                  "as transient");
};

/// The whole component.
template <class T> struct KeyPath<T, nullptr> {
    using Key = T;
    static constexpr const char* path = "";
};

} // namespace stele::detail
