#include "journal/mismatch.hpp"
#include "types/support.hpp"
#include "world/step.hpp"

#include <stele/world.hpp>

namespace stele {

using namespace detail;

Result<Comparison> sync_test(World& world, Step& step, const Play& play, Tick tick,
                             const DiffFilter& filter) {
    if (&StepAccess::world(step) != &world) misuse("the step is of another world");
    STELE_TRY(filter.check(world.schema(), world.schema()));
    const Snapshot start = world.snapshot();
    Step trial = step;
    play(world, trial);
    const RunOfTick first{world.snapshot(), trial.checkpoints()};
    STELE_TRY(world.restore(start, {.keep_transient = true}));
    play(world, step);
    Comparison found{{{tick, tick + 1}}};
    compare_runs(tick, first, {world.snapshot(), step.checkpoints()}, filter, found);
    return found;
}

} // namespace stele
