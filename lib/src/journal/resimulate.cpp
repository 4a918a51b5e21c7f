// The game against a recording, or against itself. A recorded world is decoded only to start from,
// to be migrated, or to show how it differs, but every blob's checksum is checked, so a damaged
// recording never passes.
#include "journal/mismatch.hpp"
#include "journal/scan.hpp"
#include "world/api/step.hpp"
#include "world/capture/capture.hpp"

namespace stele {

using namespace detail;

namespace {

class Resimulation {
  public:
    Resimulation(const Journal& journal, World& world, const Play& play,
                 const ReplayOptions& options)
        : reader_(JournalAccess::new_reader(journal)), world_(world), play_(play),
          options_(options) {}

    Result<Comparison> run() {
        STELE_LET(const Extent all, reader_.extent());
        const Extent chosen = all.within(options_.ticks);
        if (chosen.count() == chosen.ranges().size()) {
            return in_file(reader_.file().path,
                           Error(ErrorCode::not_found, "the range has no two ticks in a row, to "
                                                       "play from one to the other; the journal " +
                                                           all.contents()));
        }
        FilterCheck names(options_.filter);
        names.offer(world_.schema());
        STELE_TRY(offer_schemas(reader_, names));
        STELE_TRY(names.outcome());
        STELE_TRY(each_tick(chosen, options_.progress, [&](Tick tick) -> Result<bool> {
            STELE_TRY(tick != 0 && chosen.holds(tick - 1) ? play(tick) : start_from(tick));
            return !found_.mismatch;
        }));
        found_.compared = played_.to_vector();
        return std::move(found_);
    }

  private:
    template <class T> Result<T> placed(Tick tick, Result<T> result) const {
        return reader_.file().named(at_tick(tick, std::move(result)));
    }

    Result<void> start_from(Tick tick) {
        STELE_LET(const Snapshot recorded, reader_.at(tick));
        return placed(tick, world_.restore(recorded));
    }

    Result<void> evolve_checkpoints(Tick tick, std::vector<Checkpoint>& checkpoints) {
        for (Checkpoint& checkpoint : checkpoints) {
            if (!checkpoint.world) continue;
            STELE_LET(const Snapshot world, placed(tick, world_.evolve(*checkpoint.world)));
            checkpoint = {checkpoint.label, world.hash(), world};
        }
        return {};
    }

    Result<void> play(Tick tick) {
        std::shared_ptr<const Schema> schema;
        Result<TickInfo> info = reader_.read([&](const Extent& extent) -> Result<TickInfo> {
            STELE_LET(schema, reader_.player().schema_at(extent, tick));
            STELE_TRY(reader_.player().check_blobs(extent, tick));
            return reader_.player().info(extent, tick);
        });
        STELE_TRY(info);
        const bool old = *schema != *core_of(world_).types.schemas.described;
        Snapshot expected;
        if (old) {
            STELE_LET(const Snapshot recorded, reader_.at(tick));
            STELE_LET(expected, placed(tick, evolve_tick(world_, recorded, info->inputs)));
        }

        Step step = StepAccess::recorded(world_, std::move(info->inputs),
                                         info->checkpoints.empty() ? Checkpoints::off
                                                                   : Checkpoints::worlds);
        play_(world_, step);
        const RunOfTick played{world_.snapshot(), step.checkpoints()};
        played_.add(tick);
        if (played.end.hash() == (old ? expected.hash() : info->hash) &&
            same_checkpoints(info->checkpoints, played.checkpoints)) {
            return {};
        }
        if (!old) {
            STELE_LET(expected, reader_.at(tick));
        }
        STELE_LET(std::vector<Checkpoint> checkpoints, reader_.checkpoints(tick));
        if (old) STELE_TRY(evolve_checkpoints(tick, checkpoints));
        compare_runs(tick, {expected, checkpoints}, played, options_.filter, found_,
                     expected.hash() == info->hash);
        return {};
    }

    JournalReader reader_;
    World& world_;
    const Play& play_;
    const ReplayOptions& options_;
    Extent played_;
    Comparison found_;
};

} // namespace

Result<Comparison> resimulate(const Journal& journal, World& world, const Play& play,
                              const ReplayOptions& options) {
    return Resimulation(journal, world, play, options).run();
}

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
