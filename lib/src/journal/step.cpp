#include "journal/step.hpp"

#include "journal/inputs.hpp"
#include "world/core.hpp"

#include <algorithm>

namespace stele {

using namespace detail;

Step detail::StepAccess::recorded(World& world, std::vector<RecordedInput> inputs,
                                  Checkpoints keep) {
    Step step(world, keep);
    std::erase_if(inputs, [&](const RecordedInput& input) {
        return world.schema().find(Role::input, input.type) == nullptr;
    });
    step.inputs_ = std::move(inputs);
    return step;
}

const Schema& Step::schema() const { return world_->schema(); }
Context Step::context() const { return core_of(*world_).options.context; }

Step& Step::add(const RecordedInput& input) {
    inputs_.insert(std::ranges::upper_bound(inputs_, input.player, {}, &RecordedInput::player),
                   checked_input(schema(), input));
    return *this;
}

Result<const Value*> Step::find(const std::string& type, PlayerId player) const {
    for (const RecordedInput& input : inputs_) {
        if (input.player == player && input.type == type) return &input.value;
    }
    return Error(ErrorCode::not_found, cat("the step has no ", type, " of player ", player));
}

void Step::checkpoint(std::string_view label) {
    if (keep_ == Checkpoints::off) return;
    if (!is_valid_name(label)) misuse(cat(quote(label), " cannot label a checkpoint"));
    Snapshot world = world_->snapshot();
    Checkpoint& made = checkpoints_.emplace_back(Checkpoint{std::string(label), world.hash()});
    if (keep_ == Checkpoints::worlds) made.world = std::move(world);
}

} // namespace stele
