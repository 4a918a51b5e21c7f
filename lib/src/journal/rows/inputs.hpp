#pragma once

#include "journal/rows/tables.hpp"

namespace stele::detail {

/// As `write_inputs`, for inputs that came from a file: a bad one is an error, not a misuse.
Result<std::string> pack_inputs(const Schema& schema, std::span<const RecordedInput> inputs,
                                const Limits& limits);

} // namespace stele::detail
