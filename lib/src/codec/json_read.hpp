// The parts of the JSON form that more than one document has.
#pragma once

#include "codec/json_tree.hpp"

#include <stele/schema.hpp>

namespace stele::detail {

/// A value of `type`, as far as its text goes; `pack_value` checks the rest. `name` and `owner` are
/// for errors.
Result<Value> read_json_value(Json json, const Type& type, std::string_view name,
                              Entity owner = {});

Result<Schema> read_json_schema(Json json);

} // namespace stele::detail
