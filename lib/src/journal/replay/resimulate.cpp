// The game against a recording. A recorded world is decoded only to start from, to be migrated, or
// to show how it differs, but every blob's checksum is checked, so a damaged recording never
// passes.
#include "journal/read/scan.hpp"
#include "journal/replay/game_run.hpp"
#include "world/api/world_ref.hpp"

namespace stele {

using namespace detail;

namespace {

class Resimulation {
  public:
    Resimulation(const Journal& journal, const Game& game, const ReplayOptions& options)
        : reader_(JournalAccess::new_reader(journal)), run_(reader_.file(), game),
          options_(options) {}

    Result<Comparison> run() {
        STELE_LET(const Extent all, reader_.extent());
        Extent chosen = all.within(options_.ticks);
        if (!chosen.empty()) {
            STELE_LET(chosen, from_stored_world(reader_, all, options_.ticks));
        }
        if (chosen.count() == chosen.ranges().size()) {
            return in_file(reader_.file().path,
                           Error(ErrorCode::not_found, "the range has no two ticks in a row, to "
                                                       "play from one to the other; the journal " +
                                                           all.contents()));
        }
        FilterCheck names(options_.filter);
        names.offer(run_.world().schema());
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
    Result<void> start_from(Tick tick) {
        STELE_LET(stored_, reader_.at(tick));
        agreed_ = true;
        return run_.start_from(tick, stored_);
    }

    Result<void> evolve_checkpoints(Tick tick, std::vector<Checkpoint>& checkpoints) {
        for (Checkpoint& checkpoint : checkpoints) {
            if (!checkpoint.world) continue;
            STELE_LET(const Snapshot world,
                      run_.placed(tick, run_.world().evolve(*checkpoint.world)));
            checkpoint = {checkpoint.label, world.hash(), world};
        }
        return {};
    }

    Result<void> play(Tick tick) {
        STELE_LET(RecordedTick recorded, read_recorded(reader_, tick));
        TickInfo& info = recorded.info;
        std::optional<Snapshot> migrated;
        if (run_.is_old(*recorded.schema)) {
            if (info.has_world) {
                STELE_LET(stored_, reader_.at(tick));
            }
            STELE_LET(migrated, run_.placed(tick, evolve_tick(run_.world(), stored_, info.inputs)));
        }
        const Step step =
            run_.play(std::move(info.inputs),
                      info.checkpoints.empty() ? Checkpoints::off : Checkpoints::worlds);
        const RunOfTick played{run_.world().snapshot(), step.checkpoints()};
        played_.add(tick);
        const bool agreed_before = std::exchange(agreed_, true);
        if (played.hash == (migrated && info.has_world ? migrated->hash() : info.hash) &&
            same_checkpoints(info.checkpoints, played.checkpoints)) {
            return {};
        }
        STELE_TRY(info.has_world ? compare_worlds(info, migrated, played)
                                 : compare_hashes(info, migrated.has_value(), played));
        if (found_.mismatch) {
            found_.mismatch->may_be_earlier = !agreed_before && found_.mismatch->agreed.empty();
        }
        return {};
    }

    Result<void> compare_worlds(const TickInfo& info, const std::optional<Snapshot>& migrated,
                                const RunOfTick& played) {
        STELE_LET(const Snapshot expected,
                  migrated ? Result<Snapshot>(*migrated) : reader_.at(info.tick));
        STELE_LET(std::vector<Checkpoint> checkpoints, reader_.checkpoints(info.tick));
        if (migrated) STELE_TRY(evolve_checkpoints(info.tick, checkpoints));
        compare_runs(info.tick, {expected, checkpoints}, played, options_.filter, found_,
                     expected.hash() == info.hash);
        return {};
    }

    Result<void> compare_hashes(const TickInfo& info, bool old, const RunOfTick& played) {
        STELE_LET(const bool alike, old ? run_.hashes_alike(info.tick, stored_) : true);
        compare_runs(info.tick, RunOfTick(info), played, options_.filter, found_, alike);
        agreed_ = played.hash == info.hash;
        return {};
    }

    JournalReader reader_;
    GameRun run_;
    const ReplayOptions& options_;
    /// Where the schema is old, the last stored world. Inputs are migrated along with it.
    Snapshot stored_;
    /// Whether the last tick was judged to end as recorded.
    bool agreed_ = true;
    Extent played_;
    Comparison found_;
};

} // namespace

Result<Comparison> detail::resimulate(const Journal& journal, const Game& game,
                                      const ReplayOptions& options) {
    return Resimulation(journal, game, options).run();
}

} // namespace stele
