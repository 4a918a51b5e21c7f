#pragma once

#include "evolve/sheets.hpp"

namespace stele::detail {

/// What the sheets hold of the types in `schema`, as a snapshot of its own pages.
Result<Snapshot> rebuild(Sheets& sheets, const std::shared_ptr<const Schema>& schema);

} // namespace stele::detail
