#pragma once

#include "merge/court.hpp"

namespace stele::detail {

using Values = Three<std::optional<Value>>;

/// Merges a component, payload or resource field by field. Any of the three may be absent, and all
/// are `normal`. `place` says where it is, for conflicts.
std::optional<Value> merge_values(const Type& type, const Values& values, const Conflict& place,
                                  Court& court);

} // namespace stele::detail
