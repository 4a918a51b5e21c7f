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
    /// Since the tick before, also across a gap. `after()` is this tick's world.
    Diff changes;
    /// There is no tick before, or it is outside the range and damaged; so there are no changes.
    bool start = false;
};

/// Visits each tick with its changes. With `filter.entities`, that is their history.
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
};

/// A checkpoint that could not be judged, since only its hash was kept: that differs, but perhaps
/// only in what the filter leaves out or a migration changes.
struct Doubt {
    Tick tick = 0;
    std::string checkpoint;
};

struct InputMismatch {
    Tick tick = 0;
    std::vector<RecordedInput> first;
    std::vector<RecordedInput> second;
};

/// The runs agree if there is no `mismatch`.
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
};

/// For people, and safe on a terminal.
[[nodiscard]] std::string to_text(const Comparison& comparison, const TextStyle& style = {});

/// Compares every tick and checkpoint that both hold. If any of them cannot be read, that is an
/// error, which also says where they differed before it.
Result<Comparison> diverge(const Journal& first, const Journal& second,
                           const ReplayOptions& options = {});

/// The game's tick.
using Play = std::function<void(World&, Step&)>;

/// Restores the first tick into `world`, and plays each later one from its recorded inputs, up to
/// the first that does not come out as recorded. The recording is the first run. After a gap it
/// restores again. An old recording is migrated, inputs and all.
Result<Comparison> resimulate(const Journal& journal, World& world, const Play& play,
                              const ReplayOptions& options = {});

/// Plays a tick, rolls the world back, and plays it again. The two differ if the game keeps state
/// outside the world, or in transient data. The world and the step are left as the second run made
/// them. `tick` is only for the report.
Result<Comparison> sync_test(World& world, Step& step, const Play& play, Tick tick,
                             const DiffFilter& filter = {});

} // namespace stele
