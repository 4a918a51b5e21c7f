#pragma once

#include "transform/condition/plan.hpp"

#include <stele/condition.hpp>

namespace stele::detail::conditions {

/// `Condition::find`, with a plan for the world's schema.
Condition::Found evaluate(Plan& plan, const State& state, std::span<const Entity> among);

} // namespace stele::detail::conditions
