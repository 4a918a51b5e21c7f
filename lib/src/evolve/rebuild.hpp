// From the sheets to a snapshot of the types in `schema`.
#pragma once

#include "evolve/sheets.hpp"

namespace stele::detail {

/// Sorts every entity into a table again.
Result<Snapshot> rebuild(Sheets& sheets, const std::shared_ptr<const Schema>& schema);

/// For sheets that are not `restructured`: it keeps the tables, and shares every column that fits.
Result<Snapshot> rewrite(Sheets& sheets, const std::shared_ptr<const Schema>& schema);

} // namespace stele::detail
