/// @file
/// Stepping and seeking through a journal.
#pragma once

#include <stele/step.hpp>

namespace stele {

/// What a journal stores about one tick, apart from the world itself.
struct TickInfo {
    Tick tick = 0;
    /// The hash of the world at this tick.
    std::uint64_t hash = 0;
    /// Whether the tick stores the whole world, and not only what changed.
    bool keyframe = false;
    /// The stored size of the tick, including its checkpoints.
    std::size_t bytes = 0;
    /// The inputs that led here from the previous tick, in the schema that they were recorded with.
    std::vector<RecordedInput> inputs;
    /// The tick's checkpoints without their worlds; see `Journal::checkpoints`.
    std::vector<Checkpoint> checkpoints;
    /// The number of ticks that are missing from the journal just before this one.
    std::uint64_t gap = 0;
    /// Whether the world can be read at this tick. It is false between the keyframes of an input
    /// journal.
    bool has_world = true;
    /// The number of ticks without a stored world that `replay` or a cursor skipped to get here.
    std::uint64_t skipped = 0;
};

namespace detail {
class JournalReader;
class PlayedTicks;
} // namespace detail

/// A position in a journal, with the world at that tick. Get it from `Journal::cursor`.
///
/// A step takes time in proportion to what changed. A seek applies the changes since a keyframe, or
/// since the cursor's current tick. A move that fails leaves the cursor where it was. The cursor
/// holds no database transaction between moves.
///
/// In an input journal, the cursor steps from one stored world to the next, and a seek to a tick
/// between them fails with `ErrorCode::not_stored`. Call `play_with` to reach every tick.
///
/// Use a cursor on the thread that uses its `Journal`. The cursor may outlive the `Journal`.
class JournalCursor {
  public:
    JournalCursor(JournalCursor&&) noexcept;
    JournalCursor& operator=(JournalCursor&&) noexcept;
    ~JournalCursor();

    [[nodiscard]] Tick tick() const { return info_.tick; }
    [[nodiscard]] const TickInfo& info() const { return info_; }
    /// Returns the world at the current tick.
    [[nodiscard]] const Snapshot& snapshot() const { return snapshot_; }

    /// Lets the cursor reach ticks that have no stored world, by playing them with the game's tick
    /// function. The cursor overwrites `world`, which must outlive it.
    ///
    /// A move then fails with `ErrorCode::conflict` if a tick or checkpoint on the way does not
    /// reproduce its recorded hash. It fails with `ErrorCode::schema_mismatch` if a migration may
    /// be the reason.
    template <class W> void play_with(W& world, PlayOf<W> play) {
        play_with(detail::Game::of(world, std::move(play)));
    }

    /// Moves to the next recorded tick. Returns false if there is none yet.
    ///
    /// Fails with `ErrorCode::stale` if a rewind or trim has removed the cursor's current tick, or
    /// if that tick now has a different hash. Call `seek` to recover.
    Result<bool> next();
    /// Moves to the previous recorded tick, or returns false if there is none. It fails as `next`
    /// does.
    Result<bool> previous();
    /// Moves to a recorded tick, which can be before or after the current one.
    Result<void> seek(Tick tick);
    /// Moves to the highest tick that has a mark with this name.
    Result<void> seek(std::string_view mark);

    /// Restores the current tick into `world`, and migrates an old recording as `World::restore`
    /// does. Errors name the file and the tick.
    Result<void> restore(WorldRef world, const RestoreOptions& options = {}) const;
    /// Returns a `Step` for playing the current tick again. It has the inputs that led to the tick,
    /// migrated to the world's schema.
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
