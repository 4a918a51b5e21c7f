// What a query can list besides plain component types.
#pragma once

#include <string>
#include <string_view>

namespace stele {

/// A component that an entity need not have. The callback gets a pointer, which may be null.
template <class T> struct Optional {};

/// A type of any aspect, found by one `get` for each row. It goes wherever a query takes a type,
/// and inside `Optional`.
template <class T> struct Lookup {};

/// A type by its name, for a query's filters.
struct TypeName {
    TypeName(const char* type) : name(type) {}
    TypeName(std::string_view type) : name(type) {}
    TypeName(const std::string& type) : name(type) {}

    std::string_view name;
    bool looked_up = false;
};

/// `Lookup` by name.
inline TypeName lookup(TypeName type) {
    type.looked_up = true;
    return type;
}

/// A component in an earlier snapshot and now. A side is null if there the entity did not match the
/// query, or lacked an optional component.
template <class T> struct Delta {
    const T* before = nullptr;
    const T* after = nullptr;
    /// Both sides have it, with different saved values.
    bool changed = false;

    [[nodiscard]] bool added() const { return before == nullptr && after != nullptr; }
    [[nodiscard]] bool removed() const { return before != nullptr && after == nullptr; }
};

} // namespace stele
