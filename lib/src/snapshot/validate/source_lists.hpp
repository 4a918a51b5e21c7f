#pragma once

#include "snapshot/pages/state.hpp"

namespace stele::detail {

/// That each target's pairs link up into one list of sources. `heads` are all the pairs of some
/// targets, in the order of their column.
Result<void> check_source_lists(std::vector<PairHead> heads, const std::string& name);

} // namespace stele::detail
