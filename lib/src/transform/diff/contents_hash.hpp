#pragma once

#include <stele/snapshot.hpp>

namespace stele::detail {

/// Of all of an entity's components, with every handle as null, since those change with ids.
std::uint64_t contents_hash(const Snapshot& world, Entity entity);

} // namespace stele::detail
