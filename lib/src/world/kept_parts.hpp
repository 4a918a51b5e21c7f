// The parts that templates and batches keep.
#pragma once

#include "world/live_type.hpp"

namespace stele::detail {

/// Each is a `UsageError` when the value does not fit.
KeptPart kept_value(Core& core, std::string_view component, const Value& value);
KeptPart kept_pair(Core& core, std::string_view relation, Entity target,
                   const std::optional<Value>& payload);

/// The part for `count` entities. One that was given by name has its objects made in `made`.
Part ready_part(const KeptPart& kept, std::size_t count, std::vector<Objects>& made);

} // namespace stele::detail
