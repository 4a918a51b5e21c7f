#pragma once

#include <stele/step.hpp>

namespace stele::detail {

struct StepAccess {
    /// The inputs are of the world's schema, or of types that it no longer has, which are left out.
    static Step recorded(World& world, std::vector<RecordedInput> inputs, Checkpoints keep);
    static const World& world(const Step& step) { return *step.world_; }
};

} // namespace stele::detail
