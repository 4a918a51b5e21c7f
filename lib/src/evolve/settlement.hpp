#pragma once

#include "evolve/sheets.hpp"

namespace stele::detail {

/// After the migrations, decides whether each sheet is loaded, carried, dropped or fails the load.
/// Returns what the result declares.
Result<std::shared_ptr<const Schema>> settle_types(Sheets& sheets);

} // namespace stele::detail
