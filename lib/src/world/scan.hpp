#pragma once

#include <stele/detail/filter.hpp>

namespace stele::detail {

/// Whether a filter has terms that have to be tested row by row.
bool goes_by_row(const Filter& filter);
/// The first pair that rows must have; its relation is null if there is none.
Filter::Given driver_of(const Filter& filter);
/// Appends every match.
void list_matches(const Filter& filter, std::vector<Entity>& out);

} // namespace stele::detail
