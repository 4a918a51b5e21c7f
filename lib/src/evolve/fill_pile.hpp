#pragma once

#include "evolve/sheets.hpp"

namespace stele::detail {

/// Brings the values of a sheet to the pile's type, which is one of `schema`. They come by owner if
/// the sheet is open, which uses them up, and otherwise in the order of the snapshot.
Result<void> fill_pile(Sheets& sheets, const Schema& schema, Pile& pile);

} // namespace stele::detail
