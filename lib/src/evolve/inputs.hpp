// The inputs of a recorded tick, which are evolved with its snapshot.
#pragma once

#include "evolve/sheets.hpp"

namespace stele::detail {

/// `sheet` is that of the input's type. It does nothing unless the schema declares that.
std::optional<Fault> conform_input(Sheets& sheets, const Sheet& sheet, Conformer::Mode mode,
                                   RecordedInput& input);

/// After the migrations, gives each input its present name and shape. One of a type that has gone
/// stays as it is.
Result<void> settle_inputs(Sheets& sheets);

} // namespace stele::detail
