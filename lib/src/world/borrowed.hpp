#pragma once

#include <stele/world.hpp>

namespace stele::detail {

/// `full_snapshot`, without copying the columns that are already their pages. Neither the result
/// nor any part of it may outlast the next change to the world.
Snapshot borrowed_snapshot(const World& world);

} // namespace stele::detail
