#pragma once

#include "snapshot/values.hpp"

namespace stele::detail {

/// A value with each handle that is not null replaced by `map(handle)`, however deep it lies. An
/// entry of a map or set goes if a handle in its key becomes null, or its key that of an earlier
/// one.
Value remapped(const Type& type, Value value, FunctionRef<Entity(Entity)> map);

} // namespace stele::detail
