// Going through recordings, and finding where two runs of a game part.
#pragma once

#include <stele/diff.hpp>
#include <stele/journal.hpp>

namespace stele {

struct ReplayOptions {
    /// Only those that the journal holds count.
    TickRange ticks{0, UINT64_MAX};
    /// Its names must be in a schema of the recording or of the game.
    DiffFilter filter{};
    Progress progress{};
};

struct ReplayedTick {
    TickInfo info;
    /// Since the last stored world, which in a full journal is that of the tick before, also across
    /// a gap. `after()` is this tick's world.
    Diff changes;
    /// There is no tick before, or it is outside the range and damaged; so there are no changes.
    bool start = false;
};

/// Visits each tick with its changes. With `filter.entities`, that is their history. Of an input
/// journal it visits only the stored worlds, and the error is `not_stored` if the range has none.
Result<void> replay(const Journal& journal, const std::function<void(const ReplayedTick&)>& visit,
                    const ReplayOptions& options = {});

/// The first place where two runs differ.
struct Mismatch {
    Tick tick = 0;
    /// The first that differs, of those that both runs have and that can be judged. Empty if only
    /// the tick's end does.
    std::string checkpoint;
    /// The last of this tick at which they still agreed, if any.
    std::string agreed;
    /// From the first run to the second.
    Diff changes;
    /// Whether `changes` is at `checkpoint`, for which both runs must have kept its world. If not,
    /// it is at the tick's end.
    bool at_checkpoint = false;
    /// Nothing just before it is known to agree, as at the start of a flight recording or after a
    /// gap. So the cause may be earlier, and the checkpoint innocent.
    bool may_be_earlier = false;
    /// The tick that `changes` is of. If an input journal lacks the world of `tick`, `diverge`
    /// takes the next that both have. If there is none, this and `changes` are empty.
    std::optional<Tick> changes_at{};
};

/// A checkpoint or tick that could not be judged, since only its hash was kept: that differs, but
/// perhaps only in what the filter leaves out or a migration changes.
struct Doubt {
    Tick tick = 0;
    /// Empty for the tick's end.
    std::string checkpoint;
};

struct InputMismatch {
    Tick tick = 0;
    std::vector<RecordedInput> first;
    std::vector<RecordedInput> second;
};

struct Comparison {
    /// Never empty: having nothing to compare is an error.
    std::vector<TickRange> compared;
    std::optional<Mismatch> mismatch{};
    /// Of two journals: their first different inputs, unless the worlds differed before that.
    std::optional<InputMismatch> inputs{};
    /// Of two journals: the first tick, from the mismatch on, that ends with equal hashes.
    std::optional<Tick> healed{};
    /// The first, up to the mismatch.
    std::optional<Doubt> doubt{};
    /// All the ticks that have a doubt, up to the mismatch.
    std::vector<TickRange> unjudged{};
    /// Of two journals: the ticks in the range that one holds and the other does not.
    std::vector<TickRange> only_first{};
    std::vector<TickRange> only_second{};

    /// Whether all that was compared is known to be the same.
    [[nodiscard]] bool agree() const { return !mismatch && !doubt; }
};

/// For people, and safe on a terminal.
[[nodiscard]] std::string to_text(const Comparison& comparison, const TextStyle& style = {});

/// Compares every tick and checkpoint that both hold. If any of them cannot be read, that is an
/// error, which also says where they differed before it.
Result<Comparison> diverge(const Journal& first, const Journal& second,
                           const ReplayOptions& options = {});

struct ExpandOptions {
    /// Only those that the journal holds count.
    TickRange ticks{0, UINT64_MAX};
    /// What the new journal keeps of them.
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

// In each function that plays a game, `W` is `World` or the class of a `Bridge`.

/// Restores the first tick into `world`, and plays each later one from its recorded inputs, up to
/// the first that does not come out as recorded. The recording is the first run. After a gap it
/// restores again. An old recording is migrated, inputs and all. In an input journal it starts from
/// the last stored world at or before the range.
template <class W>
Result<Comparison> resimulate(const Journal& journal, W& world, const PlayOf<W>& play,
                              const ReplayOptions& options = {}) {
    return detail::resimulate(journal, detail::Game::of(world, std::cref(play)), options);
}

/// Plays a tick in `world`, and again in `twin`, which it first loads from the bytes of a save, as
/// a player who joins late would. The game must have set up `twin` as it did `world`. The two
/// differ if the game depends on anything that a save does not carry. If the load itself changes
/// the state, the mismatch is at a checkpoint called `load`. `tick` is only for the report.
template <class W>
Result<Comparison> sync_test(W& world, W& twin, Step& step, const PlayOf<W>& play, Tick tick,
                             const DiffFilter& filter = {}) {
    return detail::sync_test(detail::Game::of(world, std::cref(play)),
                             detail::Game::of(twin, std::cref(play)), step, tick, filter);
}

/// The same with one world, which it rolls back between the two runs. The two differ if the game
/// keeps state outside the world, or in transient data. The world and the step are left as the
/// second run made them. `tick` is only for the report.
template <class W>
Result<Comparison> sync_test(W& world, Step& step, const PlayOf<W>& play, Tick tick,
                             const DiffFilter& filter = {}) {
    return detail::sync_test(detail::Game::of(world, std::cref(play)), step, tick, filter);
}

/// Plays the ticks of an input journal in `world`, and writes them as a full journal. Each must get
/// its recorded hashes; the errors are those of `JournalCursor::play_with`. Like `Journal::copy`,
/// it writes whole or not at all, replaces no file, and keeps numbers, gaps and sound marks.
template <class W>
Result<void> expand(const Journal& journal, W& world, const PlayOf<W>& play,
                    const std::filesystem::path& to, const ExpandOptions& options = {}) {
    return detail::expand(journal, detail::Game::of(world, std::cref(play)), to, options);
}

struct ThinOptions {
    /// Only those that the journal holds count. If the first has no stored world, the new journal
    /// starts at the last before it that has.
    TickRange ticks{0, UINT64_MAX};
    /// The world is kept this often, and at marks, after gaps and at the last tick.
    std::uint64_t keyframe_every = JournalOptions().keyframe_every;
    Progress progress{};
};

/// The reverse, which needs no game: writes the ticks as an input journal, in the same way.
Result<void> thin(const Journal& journal, const std::filesystem::path& to,
                  const ThinOptions& options = {});

} // namespace stele
