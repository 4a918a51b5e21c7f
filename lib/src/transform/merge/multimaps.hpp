// Which entries of three multimaps have the same key.
#pragma once

#include "transform/merge/values.hpp"

namespace stele::detail {

/// Each key with the entries that each list has for it, in key order.
using KeyGroups = std::vector<std::pair<Value, Lists>>;

/// Nothing unless `type` is a multimap whose three lists are all in key order. They need not be
/// where a comparison takes different keys for equal, and that order has to be kept.
std::optional<KeyGroups> group_by_key(const Type& type, const Lists& lists);

} // namespace stele::detail
