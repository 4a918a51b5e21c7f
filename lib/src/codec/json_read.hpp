// The parts of the JSON form that more than one document has.
#pragma once

#include "codec/json_tree.hpp"

#include <stele/limits.hpp>
#include <stele/schema.hpp>

namespace stele::detail {

/// A value of `type`, as far as its text goes; `pack_value` checks the rest. `name` and `owner` are
/// for errors.
Result<Value> read_json_value(Json json, const Type& type, std::string_view name,
                              Entity owner = {});

/// The same from one piece of text.
Result<Value> parse_value(std::string_view json, const Type& type, std::string_view name,
                          Entity owner = {});

/// A value in the shape that its text gives it.
Result<Value> read_untyped(Json json);

/// An entity that is neither null nor local.
Result<Entity> read_id(Json json, std::string_view what);

Result<Schema> read_json_schema(Json json, const Limits& limits);

/// Refuses a world whose rows alone are past `max_bytes`, if its text could hide that.
Result<void> check_json_weight(Json root, std::string_view source, const Schema& schema,
                               const Limits& limits);

/// That the root says it is a `stele-KIND` of a version that this reads.
Result<void> check_format(Json root, std::string_view kind);

} // namespace stele::detail
