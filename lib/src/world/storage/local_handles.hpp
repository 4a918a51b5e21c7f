// Keeping local entities out of saved state.
#pragma once

#include "world/storage/live_type.hpp"

namespace stele::detail {

/// A `UsageError` if a saved type would come to name a local entity as its owner, as its target or
/// in its value. `owner` and `target` may be null. Adapters are left for the next capture.
void require_no_local(const LiveType& type, Entity owner, Entity target, void* object);
/// The same for a value given by name.
void require_no_local(const LiveType& type, Entity owner, const Value& value);

/// A local entity that the object names, or null. It runs adapters. If `trusting`, it passes over
/// the clean pages of a `Paged` list.
Entity find_local(const LiveType& type, void* object, bool trusting);
Error names_local(const LiveType& type, Entity owner, Entity local);

} // namespace stele::detail
