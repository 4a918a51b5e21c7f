// Dynamic values to and from the page format.
#pragma once

#include "snapshot/row_writer.hpp"
#include "types/text.hpp"

namespace stele::detail {

Value read_value(const Type& type, Cell cell);

/// Appends `value` to `out`, or says why it is no value of `type` and leaves `out` as it was.
/// Since a missing field is zero, a small value can take much room: that is taken off `room` before
/// it is used, and running out is a fault with the code `limit`.
std::optional<Fault> pack_value(const Type& type, const Value& value, Packed& out,
                                std::uint64_t* room = nullptr);

} // namespace stele::detail
