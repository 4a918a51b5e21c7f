/// @file
/// Replaying recordings, and finding where two runs of a game diverge.
///
/// In each function that plays the game, `W` is `World` or a class derived from `Bridge`, and
/// `play` is the game's tick function.
#pragma once

#include <stele/diff.hpp>
#include <stele/journal.hpp>

namespace stele {

/// Settings for `replay`, `diverge` and `resimulate`.
struct ReplayOptions {
    /// The ticks to process. Ticks that the journal does not have are ignored.
    TickRange ticks{0, UINT64_MAX};
    /// Selects the changes that count. Each name must exist in a schema of the recording or of the
    /// game.
    DiffFilter filter{};
    Progress progress{};
};

/// One tick, as `replay` passes it to its callback.
struct ReplayedTick {
    TickInfo info;
    /// The changes since the previous stored world. In a full journal that is the previous recorded
    /// tick, even across a gap. `changes.after()` is this tick's world.
    Diff changes;
    /// True if there is no earlier world to compare with, so that `changes` is empty. Either there
    /// is no previous tick, or it is outside the range and damaged.
    bool start = false;
};

/// Calls `visit` for each tick, with the changes that the tick made. Set `DiffFilter::entities` to
/// get the history of particular entities.
///
/// In an input journal it visits only the ticks with a stored world, and fails with
/// `ErrorCode::not_stored` if the range has none.
Result<void> replay(const Journal& journal, const std::function<void(const ReplayedTick&)>& visit,
                    const ReplayOptions& options = {});

/// The first place where two runs differ.
struct Mismatch {
    Tick tick = 0;
    /// The label of the first checkpoint that differs. Only checkpoints that both runs have count,
    /// and a `Doubt` is not a difference. It is empty if only the end of the tick differs.
    std::string checkpoint;
    /// The label of the last checkpoint in this tick at which the runs still agreed, if there is
    /// one.
    std::string agreed;
    /// The changes from the first run's world to the second run's.
    Diff changes;
    /// Whether `changes` compares the worlds at `checkpoint`, which both runs must have kept.
    /// Otherwise it compares the worlds at the end of the tick.
    bool at_checkpoint = false;
    /// True if the runs are not known to agree just before this point, as at the start of a flight
    /// recording or after a gap. The cause may then be earlier than `checkpoint`.
    bool may_be_earlier = false;
    /// The tick whose worlds `changes` compares. If an input journal lacks the world at `tick`,
    /// `diverge` uses the next tick whose world both journals have. If there is no such tick, this
    /// and `changes` are empty.
    std::optional<Tick> changes_at{};
};

/// A checkpoint or tick that could not be judged, because only its hash was kept. The hashes
/// differ, but the difference may be only in data that the filter ignores or that a migration
/// changes.
struct Doubt {
    Tick tick = 0;
    /// The checkpoint's label, or empty for the end of the tick.
    std::string checkpoint;
};

/// A tick at which two journals recorded different inputs, with the inputs of each.
struct InputMismatch {
    Tick tick = 0;
    std::vector<RecordedInput> first;
    std::vector<RecordedInput> second;
};

/// The result of comparing two runs with `diverge`, `resimulate` or `sync_test`. A desync is a
/// successful result that has a `mismatch`.
struct Comparison {
    /// The ticks that were compared. It is never empty, because having nothing to compare is an
    /// error.
    std::vector<TickRange> compared;
    /// The first difference, or nothing if none was found.
    std::optional<Mismatch> mismatch{};
    /// When two journals are compared, the first inputs that differ. It is empty if the worlds
    /// differed earlier.
    std::optional<InputMismatch> inputs{};
    /// When two journals are compared, the first tick at or after the mismatch that ends with equal
    /// hashes.
    std::optional<Tick> healed{};
    /// The first checkpoint or tick that could not be judged, up to the mismatch.
    std::optional<Doubt> doubt{};
    /// All ticks that could not be judged, up to the mismatch.
    std::vector<TickRange> unjudged{};
    /// When two journals are compared, the ticks in the range that only the first journal has.
    std::vector<TickRange> only_first{};
    /// When two journals are compared, the ticks in the range that only the second journal has.
    std::vector<TickRange> only_second{};

    /// Whether the runs are known to be the same in everything that was compared.
    [[nodiscard]] bool agree() const { return !mismatch && !doubt; }
};

/// Formats a comparison for people to read. The text is safe to print on a terminal.
[[nodiscard]] std::string to_text(const Comparison& comparison, const TextStyle& style = {});

/// Finds the first difference between two recordings, by comparing every tick and checkpoint that
/// both have. It fails if any of those cannot be read, and the error then also reports any
/// difference before that point.
Result<Comparison> diverge(const Journal& first, const Journal& second,
                           const ReplayOptions& options = {});

/// Settings for `expand`.
struct ExpandOptions {
    /// The ticks to write. Ticks that the journal does not have are ignored.
    TickRange ticks{0, UINT64_MAX};
    /// What the new journal stores for each checkpoint.
    Checkpoints checkpoints = Checkpoints::worlds;
    Progress progress{};
};

namespace detail {
Result<Comparison> resimulate(const Journal& journal, const Game& game,
                              const ReplayOptions& options);
Result<Comparison> sync_test(const Game& game, const Game& second, Step& step, Tick tick,
                             const DiffFilter& filter);
Result<Comparison> sync_test(const Game& game, Step& step, Tick tick, const DiffFilter& filter);
Result<void> expand(const Journal& journal, const Game& game, const std::filesystem::path& to,
                    const ExpandOptions& options);
} // namespace detail

/// Checks that the game still plays a recording the same way. It restores the first tick into
/// `world`, plays each later tick from its recorded inputs, and stops at the first tick that
/// differs from the recording. In the result, the recording is the first run.
///
/// After a gap it restores the world again. An old recording is migrated, including its inputs. In
/// an input journal it starts from the last stored world at or before the range.
template <class W>
Result<Comparison> resimulate(const Journal& journal, W& world, const PlayOf<W>& play,
                              const ReplayOptions& options = {}) {
    return detail::resimulate(journal, detail::Game::of(world, std::cref(play)), options);
}

/// Plays one tick twice, to find state that a save does not include. It loads `twin` from the bytes
/// of a save of `world`, as a player who joins late would. It then plays the tick in both worlds
/// and compares them.
///
/// The game must have set up `twin` in the same way as `world`. If the load itself changes the
/// state, the mismatch is at a checkpoint called `load`. `tick` is used only in the report.
template <class W>
Result<Comparison> sync_test(W& world, W& twin, Step& step, const PlayOf<W>& play, Tick tick,
                             const DiffFilter& filter = {}) {
    return detail::sync_test(detail::Game::of(world, std::cref(play)),
                             detail::Game::of(twin, std::cref(play)), step, tick, filter);
}

/// Plays one tick twice in the same world, with a rollback in between, and compares the results.
/// They differ if the game keeps state outside the world or in transient data.
///
/// The world and the step are left as the second run made them. `tick` is used only in the report.
template <class W>
Result<Comparison> sync_test(W& world, Step& step, const PlayOf<W>& play, Tick tick,
                             const DiffFilter& filter = {}) {
    return detail::sync_test(detail::Game::of(world, std::cref(play)), step, tick, filter);
}

/// Converts an input journal to a full journal, by playing its ticks in `world`. Each tick must
/// reproduce its recorded hashes, or the call fails as `JournalCursor::play_with` describes.
///
/// Like `Journal::copy`, it writes the whole file or nothing, and never replaces an existing file.
/// It keeps tick numbers, gaps and undamaged marks.
template <class W>
Result<void> expand(const Journal& journal, W& world, const PlayOf<W>& play,
                    const std::filesystem::path& to, const ExpandOptions& options = {}) {
    return detail::expand(journal, detail::Game::of(world, std::cref(play)), to, options);
}

/// Settings for `thin`.
struct ThinOptions {
    /// The ticks to write. Ticks that the journal does not have are ignored. If the first tick has
    /// no stored world, the new journal starts at the last earlier tick that has one.
    TickRange ticks{0, UINT64_MAX};
    /// The number of ticks between stored worlds. The world is also stored at marks, after gaps and
    /// at the last tick.
    std::uint64_t keyframe_every = JournalOptions().keyframe_every;
    Progress progress{};
};

/// Converts a journal to an input journal, without needing the game. It writes the new file in the
/// same way as `expand`.
Result<void> thin(const Journal& journal, const std::filesystem::path& to,
                  const ThinOptions& options = {});

} // namespace stele
