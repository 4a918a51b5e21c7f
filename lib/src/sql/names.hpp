// Users' names as SQL's, which ignore the case of ASCII letters.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace stele::detail {

/// With ASCII capitals made small.
std::string folded(std::string_view name);

/// In double quotes, so that it can be anything.
std::string sql_name(std::string_view name);

/// Of names that SQL takes for the same, the first stays. The others get `_2`, `_3` and so on, but
/// never a name that is in the list already.
void make_distinct(const std::vector<std::string*>& names);

} // namespace stele::detail
