#pragma once

#include <stele/snapshot.hpp>

namespace stele::detail {

/// Of two captures of one moment, by the marks and by comparing every page. If they differ, the
/// error names the first type and entity that was written without a mark.
Result<void> find_stale_write(const Snapshot& tracked, const Snapshot& compared);

} // namespace stele::detail
