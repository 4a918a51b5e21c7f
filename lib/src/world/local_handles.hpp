// Keeping local entities out of saved state.
#pragma once

#include "world/live_type.hpp"

namespace stele::detail {

/// A `UsageError` if a saved type would come to name a local entity as its owner, as its target or
/// in its value. `owner` and `target` may be null. Adapters are left for the next capture.
void require_no_local(const LiveType& type, Entity owner, Entity target, void* object);
/// The same for a value given by name.
void require_no_local(const LiveType& type, Entity owner, const Value& value);

/// Looks through all saved values or, if `trusting`, those that a tracking capture would read.
Result<void> check_no_locals(Core& core, bool trusting);

} // namespace stele::detail
