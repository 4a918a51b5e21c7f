// How each part of a saved type stands to the present one.
#pragma once

#include "types/origins.hpp"

namespace stele::detail {

/// One part of the present type.
struct Rule {
    /// Null where the save lacks it, or once a migration has had the values.
    const Type* from = nullptr;
    const Type* to = nullptr;
    /// As in a `LoadReport`.
    std::string subject;
    /// Fields, alternatives, the element, or a key and a value. Where an optional has become a
    /// plain value, just the rule for what it held.
    std::vector<Rule> parts{};
    /// There is nothing to do, and it has no parts.
    bool same = false;
    bool unwraps = false;
    /// No value can pass from the one to the other.
    bool alien = false;
    /// See `is_renumbered`, for each saved enum that has been met here.
    std::map<const Type*, bool> renumbered{};
    bool conversion_noted = false;
    bool default_noted = false;
};

/// With `skip_same`, it has no rules inside the parts that have not changed.
Rule make_rule(const Type* from, const Type& to, std::string subject, bool skip_same);

/// Values can pass only between the kinds of one family, which this names by its first.
TypeKind family_of(TypeKind kind);

/// Whether `to` is an enum in which a name of `from` has lost its number.
bool is_renumbered(const Type& from, const Type& to);

/// What a saved type has for `present`, under its name or an old one.
template <class Item> const Item* counterpart(std::span<const Item> saved, const Item& present) {
    auto found = std::ranges::find(saved, present.name, &Item::name);
    if (found == saved.end()) {
        found = std::ranges::find_if(
            saved, [&](const Item& old) { return was_called(present, old.name); });
    }
    return found == saved.end() ? nullptr : &*found;
}

} // namespace stele::detail
