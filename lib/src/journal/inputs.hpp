#pragma once

#include <stele/step.hpp>

namespace stele::detail {

/// As the `inputs` column holds them. They are checked first.
std::string write_inputs(const Schema& schema, std::span<const RecordedInput> inputs);
Result<std::vector<RecordedInput>> read_inputs(const Schema& schema, std::string_view text);

} // namespace stele::detail
