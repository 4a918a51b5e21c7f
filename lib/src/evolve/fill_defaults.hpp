// Gives a value the fields and array elements that it lacks.
#pragma once

#include "evolve/default_object.hpp"
#include "evolve/notes.hpp"
#include "evolve/rule.hpp"

namespace stele::detail {

/// The value must fit `rule` otherwise, or be null. It takes them all from one new object, and each
/// element of a container from one of its own. `storable` is null for a run-time type, whose
/// defaults are zero.
void fill_defaults(Rule& rule, Value& value, const Storable* storable, const Defaults& defaults,
                   Notes& notes);

} // namespace stele::detail
