#pragma once

#include "snapshot/values.hpp"

namespace stele::detail {

/// What becomes of the entries of a map whose keys have become the same.
enum class SameKeys : std::uint8_t { keep_first, keep_all };

/// A value with each handle that is not null replaced by `map(handle)`, however deep it lies. An
/// entry of a map or set goes if a handle in its key becomes null, and a set keeps one of each.
Value remapped(const Type& type, Value value, FunctionRef<Entity(Entity)> map,
               SameKeys same_keys = SameKeys::keep_first);

} // namespace stele::detail
