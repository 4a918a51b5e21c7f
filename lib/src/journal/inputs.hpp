#pragma once

#include <stele/step.hpp>

namespace stele::detail {

/// With every field spelled out. A bad one is a `UsageError`.
RecordedInput checked_input(const Schema& schema, const RecordedInput& input);

/// As the `inputs` column holds them. They are checked first.
std::string write_inputs(const Schema& schema, std::span<const RecordedInput> inputs);
Result<std::vector<RecordedInput>> read_inputs(const Schema& schema, std::string_view text);

} // namespace stele::detail
