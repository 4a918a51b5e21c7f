#pragma once

#include "format/json/document.hpp"
#include "format/json/tree.hpp"
#include "snapshot/index/origins.hpp"

namespace stele::detail {

/// Leaves the key out if there are none.
void write_json_origins(JsonDocument& document, const Origins& origins);
/// As the text of a world lists them, whichever entities it has.
Result<Origins> read_json_origins(Json root, const Limits& limits);

} // namespace stele::detail
