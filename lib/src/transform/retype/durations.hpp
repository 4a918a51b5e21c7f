// A saved duration in another unit. The names of its fields tell which unit it has.
#pragma once

#include <stele/type.hpp>
#include <stele/value.hpp>

namespace stele::detail {

/// Whether `to` is a duration, and the object `value` is one with other fields.
bool has_other_unit(const Value& value, const Type& to);

/// Nothing if the count does not fit, or has to be rounded so that the saved one is lost. Between
/// floating-point counts, it is rounded to the nearest.
std::optional<Value> in_unit_of(const Type& to, const Value& value);

} // namespace stele::detail
