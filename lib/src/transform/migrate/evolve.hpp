#pragma once

#include "snapshot/pages/state.hpp"
#include "transform/retype/default_object.hpp"

#include <stele/evolution.hpp>
#include <stele/tick.hpp>

namespace stele::detail {

struct Evolution {
    /// With its old names, migrations and transient types.
    const Schema& schema;
    /// The same, unbound.
    std::shared_ptr<const Schema> described;
    Context context;
    Defaults defaults;
    /// Whether a saved type that the schema lacks is carried even under `Unknown::refuse`.
    FunctionRef<bool(const Declaration&)> carries;
    Unknown unknown = Unknown::refuse;
    /// It is to be imported. The result then declares only the types in use, and has no resources,
    /// readers or `outside_tag`.
    bool part = false;
    /// Those that led to the snapshot, if they are wanted. They are evolved in place.
    std::vector<RecordedInput>* inputs = nullptr;

    [[nodiscard]] bool accepts_drops(std::string_view owner) const {
        return SchemaAccess::accepts_drops(schema, owner);
    }
};

struct Evolved {
    /// Its schema is `described` itself, unless it carries something.
    Snapshot snapshot;
    LoadReport report;
};

/// The result shares the pages of all that fits as it is, unless its tables differ.
Result<Evolved> evolve(const Snapshot& snapshot, const Evolution& how);

} // namespace stele::detail
