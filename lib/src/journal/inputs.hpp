#pragma once

#include <stele/journal.hpp>

namespace stele::detail {

/// As the `inputs` column holds them, with every field spelled out. A bad one is a `UsageError`.
std::string write_inputs(const Schema& schema, std::span<const RecordedInput> inputs);
Result<std::vector<RecordedInput>> read_inputs(const Schema& schema, std::string_view text);

} // namespace stele::detail
