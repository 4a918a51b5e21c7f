// Dynamic values to and from the page format.
#pragma once

#include "snapshot/row_writer.hpp"
#include "types/text.hpp"

namespace stele::detail {

Value read_value(const Type& type, Cell cell);

/// Appends `value` to `out`, or says why it is no value of `type` and leaves `out` as it was.
std::optional<Fault> pack_value(const Type& type, const Value& value, Packed& out);

} // namespace stele::detail
