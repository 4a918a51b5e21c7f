// A recording against the game. A recorded world is decoded only to start from, to be migrated, or
// to show how it differs, but every blob's checksum is checked, so a damaged recording never
// passes.
#include "journal/mismatch.hpp"
#include "journal/scan.hpp"
#include "world/evolving.hpp"
#include "world/step.hpp"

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
        const Result<Extent> all = reader_.extent();
        STELE_TRY(all);
        const Extent chosen = all->within(options_.ticks);
        if (chosen.count() == chosen.ranges.size()) {
            return in_file(reader_.file().path,
                           Error(ErrorCode::not_found, "the range has no two ticks in a row, to "
                                                       "play from one to the other; the journal " +
                                                           all->contents()));
        }
        FilterCheck names(options_.filter);
        names.offer(world_.schema());
        STELE_TRY(offer_schemas(reader_, names));
        STELE_TRY(names.outcome());
        STELE_TRY(each_tick(chosen, options_.progress, [&](Tick tick) -> Result<bool> {
            STELE_TRY(tick != 0 && chosen.holds(tick - 1) ? play(tick) : start_from(tick));
            return !found_.mismatch;
        }));
        found_.compared = std::move(played_.ranges);
        return std::move(found_);
    }

  private:
    template <class T> Result<T> placed(Tick tick, Result<T> result) const {
        return reader_.file().named(at_tick(tick, std::move(result)));
    }

    Result<void> start_from(Tick tick) {
        const Result<Snapshot> recorded = reader_.at(tick);
        STELE_TRY(recorded);
        return placed(tick, world_.restore(*recorded));
    }

    /// The recorded world, with it and the inputs under the game's schema.
    Result<Snapshot> evolved(Tick tick, std::vector<RecordedInput>& inputs) {
        const Result<Snapshot> recorded = reader_.at(tick);
        STELE_TRY(recorded);
        return placed(tick, evolve_tick(world_, *recorded, inputs));
    }

    Result<void> evolve_checkpoints(Tick tick, std::vector<Checkpoint>& checkpoints) {
        for (Checkpoint& checkpoint : checkpoints) {
            if (!checkpoint.world) continue;
            const Result<Snapshot> world = placed(tick, world_.evolve(*checkpoint.world));
            STELE_TRY(world);
            checkpoint = {checkpoint.label, world->hash(), *world};
        }
        return {};
    }

    Result<void> play(Tick tick) {
        std::shared_ptr<const Schema> schema;
        Result<TickInfo> info = reader_.read([&](const Extent& extent) -> Result<TickInfo> {
            const auto found = reader_.player().schema_at(extent, tick);
            STELE_TRY(found);
            schema = *found;
            STELE_TRY(reader_.player().check_blobs(extent, tick));
            return reader_.player().info(extent, tick);
        });
        STELE_TRY(info);
        const bool old = *schema != *core_of(world_).schemas.described;
        Result<Snapshot> expected = old ? evolved(tick, info->inputs) : Snapshot();
        STELE_TRY(expected);

        Step step = StepAccess::recorded(world_, std::move(info->inputs),
                                         info->checkpoints.empty() ? Checkpoints::off
                                                                   : Checkpoints::worlds);
        play_(world_, step);
        const RunOfTick played{world_.snapshot(), step.checkpoints()};
        played_.add(tick);
        if (played.end.hash() == (old ? expected->hash() : info->hash) &&
            same_checkpoints(info->checkpoints, played.checkpoints)) {
            return {};
        }
        if (!old) expected = reader_.at(tick);
        STELE_TRY(expected);
        Result<std::vector<Checkpoint>> checkpoints = reader_.checkpoints(tick);
        STELE_TRY(checkpoints);
        if (old) STELE_TRY(evolve_checkpoints(tick, *checkpoints));
        compare_runs(tick, {*expected, *checkpoints}, played, options_.filter, found_,
                     expected->hash() == info->hash);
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

} // namespace stele
