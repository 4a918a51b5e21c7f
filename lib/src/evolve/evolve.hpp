#pragma once

#include "snapshot/state.hpp"

#include <stele/evolution.hpp>
#include <stele/tick.hpp>

namespace stele::detail {

/// The C++ default of a part of a type. Each step of the route is the position of a field or an
/// alternative; 0 for an element or a map's key; or 1 for a map's value.
using Defaults = FunctionRef<Value(const Storable& type, std::span<const std::size_t> route)>;

struct Evolution {
    /// With its old names, migrations and transient types.
    const Schema& schema;
    /// The same, unbound.
    std::shared_ptr<const Schema> described;
    Context context;
    Defaults defaults;
    Unknown unknown = Unknown::carry;
    /// It is to be imported. The result then declares only the types in use, and has no resources,
    /// readers or `outside_tag`.
    bool part = false;
    /// Those that led to the snapshot. They are evolved in place.
    std::span<RecordedInput> inputs{};
};

struct Evolved {
    /// Its schema is `described` itself, unless it carries something.
    Snapshot snapshot;
    LoadReport report;
};

/// The result shares the pages of all that fits as it is, unless its tables differ.
Result<Evolved> evolve(const Snapshot& snapshot, const Evolution& how);

} // namespace stele::detail
