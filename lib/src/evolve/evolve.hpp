#pragma once

#include "snapshot/state.hpp"

namespace stele::detail {

/// `snapshot` under `schema`. Types match by name, and those in use must have the same description.
/// `fresh` gives the first value of a resource that the snapshot lacks.
Result<Snapshot> evolve(const Snapshot& snapshot, const std::shared_ptr<const Schema>& schema,
                        FunctionRef<SectionRef(const Declaration& resource)> fresh);

} // namespace stele::detail
