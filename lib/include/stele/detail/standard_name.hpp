// Recognises the standard library's classes without their headers, which most programs do not
// need. A class that derives from one, or only looks like one, may hold more, so it does not count.
#pragma once

#include <stele/detail/type_key.hpp>

namespace stele::detail {

/// `list` from `std::__1::list<int>`. Empty for a name outside `std`.
consteval std::string_view name_in_std(std::string_view name) {
    if (name.starts_with("class ")) name.remove_prefix(6);
    if (name.starts_with("struct ")) name.remove_prefix(7);
    const std::string_view::size_type arguments = name.find('<');
    if (!name.starts_with("std::") || (arguments < name.size() && !name.ends_with('>'))) return {};
    name = name.substr(0, arguments);
    return name.substr(name.rfind(':') + 1);
}

template <class T>
inline constexpr std::string_view standard_name = name_in_std(type_name(signature<T>()));

} // namespace stele::detail
