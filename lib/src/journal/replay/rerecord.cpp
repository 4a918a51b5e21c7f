// A range of ticks recorded again as the other kind of journal. Each tick of the source is read in
// a transaction of its own.
#include "base/attempt.hpp"
#include "journal/file/new_journal.hpp"
#include "journal/read/broken_file.hpp"
#include "journal/read/scan.hpp"
#include "journal/replay/played_ticks.hpp"
#include "journal/rows/inputs.hpp"
#include "journal/rows/recorder.hpp"

#include <algorithm>

namespace stele {

using namespace detail;

namespace {

/// The journal that is being written. Its errors name it.
class Target {
  public:
    Target(Database& database, const Path& name, const JournalOptions& options)
        : database_(database), name_(name), recorder_(database, options) {}

    /// An input journal's recorder looks at the snapshot only if the tick becomes a keyframe. So
    /// otherwise an earlier one will do.
    Result<void> add(const TickInfo& info, NewTick tick, bool keyframe) {
        return in_file(name_, within_memory([&]() -> Result<void> {
                           STELE_LET(auto prepared,
                                     at_tick(info.tick, recorder_.prepare(std::move(tick))));
                           prepared.row.hash = info.hash;
                           STELE_TRY(recorder_.append(std::move(prepared)));
                           if (!keyframe || !recorder_.can_store_world(info.tick)) return {};
                           return recorder_.store_last_world();
                       }));
    }

    Result<void> add_marks(std::span<const TickMark> marks) {
        STELE_LET(Extent extent, in_file(name_, read_extent(database_)));
        for (const TickMark& mark : marks) {
            if (!extent.holds(mark.tick)) continue;
            STELE_TRY(in_file(name_, add_mark(database_, extent, mark)));
        }
        return in_file(name_, write_mark_sum(database_, extent));
    }

  private:
    Database& database_;
    const Path& name_;
    Recorder recorder_;
};

/// Those that are sound, by tick; or why the `chosen` ticks cannot be copied.
Result<std::vector<TickMark>> marks_to_copy(JournalReader& reader, const Extent& all,
                                            const Extent& chosen) {
    if (const Result<void> whole = reader.file().check_can_copy(all, chosen); !whole) {
        return in_file(reader.file().path, with_salvage_advice(whole.error()));
    }
    std::vector<TickMark> marks;
    const Result<void> read = reader.read(
        [&](const Extent& extent) { return salvage_marks(reader.file().database, extent, marks); });
    if (!failed_with(read, ErrorCode::damaged)) STELE_TRY(read);
    return marks;
}

/// What both ways share.
struct Rerecording {
    JournalReader& source;
    const Extent& ticks;
    std::span<const TickMark> marks;
    JournalOptions options;
    const Progress& progress;

    /// Fills in the tick's worlds, and says whether it has to be a keyframe. A tick that `starts`
    /// has none of its schema just before it in the new journal.
    using Convert = FunctionRef<Result<bool>(const RecordedTick&, bool starts, NewTick&)>;

    Result<void> write(const Path& to, Convert convert) const {
        return write_new_journal(to, [&](Database& database) -> Result<void> {
            Target target(database, to, options);
            std::optional<TickInfo> last;
            std::shared_ptr<const Schema> schema;
            STELE_TRY(each_tick(ticks, progress, [&](Tick tick) -> Result<bool> {
                STELE_LET(RecordedTick recorded, read_recorded(source, tick, last));
                const bool starts = !last || last->tick + 1 != tick || *schema != *recorded.schema;
                NewTick made{tick, {}, {}, {}};
                STELE_LET(made.inputs, source.file().named(at_tick(
                                           tick, pack_inputs(*recorded.schema, recorded.info.inputs,
                                                             options.limits))));
                STELE_LET(const bool keyframe, convert(recorded, starts, made));
                STELE_TRY(target.add(recorded.info, std::move(made), keyframe));
                last = std::move(recorded.info);
                schema = std::move(recorded.schema);
                return true;
            }));
            return target.add_marks(marks);
        });
    }
};

/// A tick that `starts` and is stored needs no game, which could only add to its checkpoints.
Result<PlayedTicks::Played> expand_tick(JournalReader& reader, PlayedTicks& game,
                                        const RecordedTick& recorded, bool starts,
                                        Checkpoints keep) {
    const TickInfo& info = recorded.info;
    if (!starts || !info.has_world) return game.play(recorded, keep);
    STELE_LET(Snapshot world, reader.at(info.tick));
    if (keep == Checkpoints::off) return PlayedTicks::Played{std::move(world), {}};
    STELE_LET(const bool follows, reader.read([&](const Extent& extent) -> Result<bool> {
        if (info.tick == 0 || !extent.holds(info.tick - 1)) return false;
        const auto before = reader.player().schema_at(extent, info.tick - 1);
        return before && **before == *recorded.schema;
    }));
    if (follows) {
        if (Result<PlayedTicks::Played> played = game.play(recorded, keep)) return played;
    }
    return PlayedTicks::Played{std::move(world), info.checkpoints};
}

} // namespace

Result<void> detail::expand(const Journal& journal, const Game& game,
                            const std::filesystem::path& to, const ExpandOptions& options) {
    JournalReader reader = JournalAccess::new_reader(journal);
    STELE_LET(const Extent all, reader.extent());
    STELE_LET(const Extent chosen, reader.file().named(all.require_some(options.ticks)));
    STELE_LET(const std::vector<TickMark> marks, marks_to_copy(reader, all, chosen));
    PlayedTicks ticks(reader, game, Player::Keep::last);
    const Rerecording job{
        reader, chosen, marks, {.limits = reader.file().options.limits}, options.progress};
    return job.write(
        to, [&](const RecordedTick& recorded, bool starts, NewTick& made) -> Result<bool> {
            STELE_LET(auto played,
                      expand_tick(reader, ticks, recorded, starts, options.checkpoints));
            made.snapshot = std::move(played.end);
            made.checkpoints = std::move(played.checkpoints);
            return false;
        });
}

Result<void> thin(const Journal& journal, const std::filesystem::path& to,
                  const ThinOptions& options) {
    JournalReader reader = JournalAccess::new_reader(journal);
    STELE_LET(const Extent all, reader.extent());
    STELE_LET(const Extent chosen, from_stored_world(reader, all, options.ticks));
    STELE_LET(const std::vector<TickMark> marks, marks_to_copy(reader, all, chosen));
    // Keyframes are chosen here, since the source may lack a world where the recorder would want
    // one.
    const Rerecording job{
        reader,
        chosen,
        marks,
        {.limits = reader.file().options.limits, .inputs_only = true, .keyframe_every = UINT64_MAX},
        options.progress};
    Tick kept_at = 0;
    Snapshot kept;
    return job.write(
        to, [&](const RecordedTick& recorded, bool starts, NewTick& made) -> Result<bool> {
            const Tick tick = made.tick;
            const bool wanted = tick - kept_at >= options.keyframe_every ||
                                tick + 1 == chosen.span().end ||
                                std::ranges::binary_search(marks, tick, {}, &TickMark::tick);
            const bool keyframe = starts || (wanted && recorded.info.has_world);
            if (keyframe) {
                STELE_LET(kept, reader.at(tick));
                kept_at = tick;
            }
            made.snapshot = kept.with_metadata(recorded.metadata);
            made.checkpoints = recorded.info.checkpoints;
            return keyframe;
        });
}

} // namespace stele
