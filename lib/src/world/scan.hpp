#pragma once

#include <stele/detail/filter.hpp>

namespace stele::detail {

/// Appends every match.
void list_matches(const Filter& filter, std::vector<Entity>& out);

} // namespace stele::detail
