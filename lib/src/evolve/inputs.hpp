// The inputs of a recorded tick, which are evolved with its snapshot.
#pragma once

#include "evolve/sheets.hpp"

namespace stele::detail {

/// `sheet` is that of the input's type. It does nothing unless the schema declares that.
std::optional<Misfit> conform_input(Sheets& sheets, const Sheet& sheet, Conformer::Mode mode,
                                    RecordedInput& input);

/// After the migrations, gives each input its present name and shape. One of a type that the schema
/// lacks goes if the game has said so, or if that type is carried.
Result<void> settle_inputs(Sheets& sheets);

} // namespace stele::detail
