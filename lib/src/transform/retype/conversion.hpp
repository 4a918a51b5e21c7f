// The plan for taking values from one type to another, which is made once for all of them.
#pragma once

#include "schema/value_origins.hpp"

namespace stele::detail {

/// The plan for one part of the new type.
struct Conversion {
    /// Null where the save lacks it, or once a migration has had the values.
    const Type* from = nullptr;
    const Type* to = nullptr;
    /// As in a `LoadReport`.
    std::string subject;
    /// Fields, alternatives, the element, or a key and a value. Where an optional has become a
    /// plain value, just the plan for what it held.
    std::vector<Conversion> parts{};
    /// Of a recursive type: the plan that has the parts, for all places where the two types meet.
    Conversion* continued = nullptr;
    /// Of the whole: what owns those plans.
    std::shared_ptr<const void> shared{};
    /// The types are equal. It has no parts.
    bool identical = false;
    bool unwraps = false;
    /// An integer or an enum has become a set of flags. Its one part is the plan for one bit.
    bool splits = false;
    /// Nothing converts the one to the other. It has no parts.
    bool incompatible = false;
    /// See `is_renumbered`, for each saved enum that has been met here.
    std::map<const Type*, bool> renumbered{};
    bool conversion_noted = false;
    bool default_noted = false;
};

/// With `as_diff`, only the types that `have_common_parts` are compatible.
Conversion plan_conversion(const Type* from, const Type& to, std::string subject, bool as_diff);

/// Whether a diff compares values of the two part by part. See diff/compare_values.cpp.
bool have_common_parts(const Type& from, const Type& to);

/// A load converts only between the kinds of one family, which this names by its first.
TypeKind family_of(TypeKind kind);

/// Whether `to` is an enum in which a name of `from` has lost its number. For a flag, only the
/// names of single bits count.
bool is_renumbered(const Type& from, const Type& to);

/// The bits of a number of this integer or enum type, with none beyond its width.
std::uint64_t bits_in(const Type& type, std::int64_t number);

/// A list of the set bits, each as its name in `type` or else as its number.
Value flags_in(const Type& type, std::uint64_t bits);

inline std::size_t position_of(const Type& owner, const Field& field) {
    return static_cast<std::size_t>(&field - owner.fields().data());
}

/// What a saved type has for `present`, under its name or an old one.
template <class Item> const Item* counterpart(std::span<const Item> saved, const Item& present) {
    auto found = std::ranges::find(saved, present.name, &Item::name);
    if (found == saved.end()) {
        found = std::ranges::find_if(
            saved, [&](const Item& old) { return was_called(present, old.name); });
    }
    return found == saved.end() ? nullptr : &*found;
}

/// What a present type has under this name, or had under it.
template <class Item> const Item* successor(std::span<const Item> present, std::string_view name) {
    const auto same = std::ranges::find(present, name, &Item::name);
    return same == present.end() ? renamed_from(present, name) : &*same;
}

} // namespace stele::detail
