#pragma once

#include <stele/snapshot.hpp>

namespace stele::detail {

/// About how much more memory it takes to hold `snapshot` as well as `held`, at a cost in
/// proportion to the pages that they do not share. A page that has moved counts as new.
std::uint64_t unshared_bytes(const Snapshot& snapshot, const Snapshot& held);

} // namespace stele::detail
