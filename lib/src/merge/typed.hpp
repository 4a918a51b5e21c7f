// Values that came without their types, as those of a diff's JSON do.
#pragma once

#include "types/support.hpp"

#include <stele/type.hpp>
#include <stele/value.hpp>

namespace stele::detail {

/// `value` as JSON would be read for this type. `name` and `owner` are for the error.
Result<Value> typed(const Type& type, const Value& value, std::string_view name, Entity owner = {});

/// As a snapshot would give it back: with every field, and keys in order. Nothing if it does not
/// fit.
std::optional<Value> normal(const Type& type, const Value& value);

/// Whether both fit the type, and have the same bits in it.
bool same_as(const Type& type, const Value& a, const Value& b);

template <class... Parts> Error mismatch(const Parts&... parts) {
    return {ErrorCode::conflict, cat(parts...)};
}

} // namespace stele::detail
