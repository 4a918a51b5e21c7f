// Finding a type, field or enum value by a name that may be in another case.
#pragma once

#include "base/support.hpp"
#include "base/text.hpp"
#include "schema/suggest.hpp"
#include "transform/condition/unicode.hpp"

namespace stele::detail::conditions {

/// The position of the first item with exactly this name, or else with the one name that differs
/// only in case. If there is none, the error starts with `complaint`.
template <class Items, class NameOf>
Result<std::size_t> position_of(std::string_view name, const Items& items, const NameOf& name_of,
                                std::string_view complaint) {
    const auto name_at = [&](std::size_t i) -> const std::string& {
        return std::invoke(name_of, items[i]);
    };
    for (std::size_t i = 0; i < items.size(); ++i) {
        if (name_at(i) == name) return i;
    }
    const std::string wanted = caseless(name);
    std::optional<std::size_t> found;
    for (std::size_t i = 0; i < items.size(); ++i) {
        if (caseless(name_at(i)) != wanted) continue;
        if (found && name_at(*found) != name_at(i)) {
            return invalid(quote(name), " could be several names; write it in its own case");
        }
        found = found.value_or(i);
    }
    if (found) return *found;
    return invalid(complaint, " ", quote(name), suggest(name, items, name_of));
}

} // namespace stele::detail::conditions
