// The game against itself.
#include "journal/replay/mismatch.hpp"
#include "world/api/step.hpp"

#include <stele/codec.hpp>
#include <stele/store.hpp>

namespace stele {

using namespace detail;

namespace {

Result<void> check_arguments(WorldRef world, const Step& step, const DiffFilter& filter) {
    if (StepAccess::world(step) != world) misuse("the step is of another world");
    return filter.check(world.schema(), world.schema());
}

} // namespace

Result<Comparison> detail::sync_test(const Game& game, const Game& second, Step& step, Tick tick,
                                     const DiffFilter& filter) {
    const WorldRef world = game.world;
    const WorldRef twin = second.world;
    STELE_TRY(check_arguments(world, step, filter));
    if (twin == world) misuse("the twin has to be a second world");
    if (twin.schema() != world.schema()) misuse("the twin has another schema than the world");
    STELE_LET(const Bytes bytes, to_bytes(world));
    STELE_LET(const Snapshot saved, from_bytes(bytes));
    STELE_TRY(twin.restore(saved));
    Comparison found{{{tick, tick + 1}}};
    compare_runs(tick, {saved, {}}, {twin.full_snapshot(), {}}, filter, found);
    if (found.mismatch) {
        found.mismatch->checkpoint = "load";
        found.mismatch->at_checkpoint = true;
    }
    Step twin_step = StepAccess::moved_to(twin, step);
    game.play(step);
    if (found.mismatch) return found;
    second.play(twin_step);
    compare_runs(tick, {world.snapshot(), step.checkpoints()},
                 {twin.snapshot(), twin_step.checkpoints()}, filter, found);
    return found;
}

Result<Comparison> detail::sync_test(const Game& game, Step& step, Tick tick,
                                     const DiffFilter& filter) {
    const WorldRef world = game.world;
    STELE_TRY(check_arguments(world, step, filter));
    const Snapshot start = world.snapshot();
    Step trial = step;
    game.play(trial);
    const RunOfTick first{world.snapshot(), trial.checkpoints()};
    STELE_TRY(world.restore(start, {.keep_transient = true}));
    game.play(step);
    Comparison found{{{tick, tick + 1}}};
    compare_runs(tick, first, {world.snapshot(), step.checkpoints()}, filter, found);
    return found;
}

} // namespace stele
