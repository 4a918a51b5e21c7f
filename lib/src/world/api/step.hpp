#pragma once

#include <stele/step.hpp>

namespace stele::detail {

/// With every field spelled out. A bad one is a `UsageError`.
RecordedInput checked_input(const Schema& schema, const RecordedInput& input);

struct StepAccess {
    /// The inputs are of the world's schema, or of types that it no longer has, which are left out.
    static Step recorded(WorldRef world, std::vector<RecordedInput> inputs, Checkpoints keep);
    static WorldRef world(const Step& step) { return step.world_; }
    /// A copy, for another world of the same schema.
    static Step moved_to(WorldRef world, Step step) {
        step.world_ = world;
        return step;
    }
};

} // namespace stele::detail
