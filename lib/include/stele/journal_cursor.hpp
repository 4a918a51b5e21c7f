#pragma once

#include <stele/step.hpp>

namespace stele {

struct TickInfo {
    Tick tick = 0;
    /// Of the world at this tick.
    std::uint64_t hash = 0;
    /// Whether the tick holds the whole world, and not just what changed.
    bool keyframe = false;
    /// As stored, with its checkpoints.
    std::size_t bytes = 0;
    /// What led here from the tick before, under the schema that it was recorded with.
    std::vector<RecordedInput> inputs;
    /// Without their worlds.
    std::vector<Checkpoint> checkpoints;
    /// How many ticks the journal lacks just before this one.
    std::uint64_t gap = 0;
    /// False between the keyframes of an input journal.
    bool has_world = true;
    /// How many ticks without a world `replay`, or a cursor's step, passed over to come here.
    std::uint64_t skipped = 0;
};

namespace detail {
class JournalReader;
class PlayedTicks;
} // namespace detail

/// A place in a journal. A step costs what changed, and a seek the deltas from a keyframe or from
/// where the cursor is. One that fails leaves it where it was. Between moves it holds no
/// transaction.
///
/// In an input journal it steps from one stored world to the next, and a seek to a tick between
/// them fails with `not_stored`, until it is given the game with `play_with`.
///
/// It is for the thread that uses its `Journal`, but can outlive it.
class JournalCursor {
  public:
    JournalCursor(JournalCursor&&) noexcept;
    JournalCursor& operator=(JournalCursor&&) noexcept;
    ~JournalCursor();

    [[nodiscard]] Tick tick() const { return info_.tick; }
    [[nodiscard]] const TickInfo& info() const { return info_; }
    [[nodiscard]] const Snapshot& snapshot() const { return snapshot_; }

    /// From now on it reaches the ticks that have no stored world by playing them in `world`, which
    /// it overwrites and which must outlive it. A move fails with `conflict` if a tick or
    /// checkpoint on the way does not get its recorded hash, or with `schema_mismatch` if a
    /// migration may be why.
    template <class W> void play_with(W& world, PlayOf<W> play) {
        play_with(detail::Game::of(world, std::move(play)));
    }

    /// To the next tick that the journal holds, or the one before. False when there is none, though
    /// one may yet be recorded. The error is `stale` once a rewind or trim has left the cursor's
    /// own tick missing or with another hash; `seek` gets it going again.
    Result<bool> next();
    Result<bool> previous();
    Result<void> seek(Tick tick);
    /// To the highest tick that has a mark of this name.
    Result<void> seek(std::string_view mark);

    /// As `World::restore`, so an old recording is migrated. Errors name the file and the tick.
    Result<void> restore(WorldRef world, const RestoreOptions& options = {}) const;
    /// The inputs that led to this tick, migrated to the world's schema, to be played again.
    Result<Step> step(WorldRef world, Checkpoints keep = Checkpoints::off) const;

  private:
    friend class Journal;
    explicit JournalCursor(std::unique_ptr<detail::JournalReader> reader);
    void play_with(detail::Game game);
    Result<bool> move(bool forward);
    [[nodiscard]] detail::JournalReader& reader() const;

    std::unique_ptr<detail::JournalReader> reader_;
    std::unique_ptr<detail::PlayedTicks> played_;
    TickInfo info_;
    Snapshot snapshot_;
};

} // namespace stele
