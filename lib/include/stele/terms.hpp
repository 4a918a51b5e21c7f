/// @file
/// The types that queries use besides plain components.
#pragma once

#include <string>
#include <string_view>

namespace stele {

/// Marks a component in a query that an entity need not have. The callback gets a pointer, which is
/// null if the entity lacks the component.
template <class T> struct Optional {};

/// Lets a query use a type from any aspect, at the cost of one `get` for each row. You can write it
/// wherever a query takes a type, and inside `Optional`.
template <class T> struct Lookup {};

/// The name of a type, as a query's filters take it. Strings convert to it implicitly.
struct TypeName {
    TypeName(const char* type) : name(type) {}
    TypeName(std::string_view type) : name(type) {}
    TypeName(const std::string& type) : name(type) {}

    std::string_view name;
    /// Whether the type may be in another aspect; see `lookup`.
    bool looked_up = false;
};

/// Does for a type's name what `Lookup` does for a C++ type.
inline TypeName lookup(TypeName type) {
    type.looked_up = true;
    return type;
}

/// A component's value in an earlier snapshot and now, as `BasicQuery::each_change` passes it. A
/// pointer is null if the entity did not match the query at that time, or lacked an optional
/// component.
template <class T> struct Delta {
    const T* before = nullptr;
    const T* after = nullptr;
    /// Whether the component exists at both times, with different saved values.
    bool changed = false;

    [[nodiscard]] bool added() const { return before == nullptr && after != nullptr; }
    [[nodiscard]] bool removed() const { return before != nullptr && after == nullptr; }
};

} // namespace stele
