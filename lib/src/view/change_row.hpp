#pragma once

#include <stele/diff.hpp>

namespace stele::detail {

/// A change as the page lists it: `Change` in viewer/types.d.ts. Long values are cut short, since
/// the page has both worlds.
Value change_row(const Change& change);

} // namespace stele::detail
