#pragma once

#include "journal/replay/game_run.hpp"

namespace stele::detail {

/// Makes the worlds that an input journal does not store, by playing the game. It gives only those
/// that have the recorded hash, and under the recorded schema and metadata. So they are just what a
/// full journal would have given.
///
/// With `Keep::several` it keeps some of the worlds that it has passed, ever further apart, so that
/// a step back plays only a few ticks.
class PlayedTicks {
  public:
    PlayedTicks(JournalReader& reader, Game game, Player::Keep keep)
        : reader_(reader), run_(reader.file(), std::move(game)), keep_(keep) {}
    PlayedTicks(const PlayedTicks&) = delete;
    PlayedTicks& operator=(const PlayedTicks&) = delete;

    /// The world of any tick.
    Result<Snapshot> at(Tick tick);

    struct Played {
        Snapshot end;
        std::vector<Checkpoint> checkpoints;
    };
    /// Plays a tick from the one before, even if its world is stored.
    Result<Played> play(const RecordedTick& tick, Checkpoints keep);

  private:
    struct KnownWorld {
        Tick tick = 0;
        Snapshot snapshot;
    };

    /// Leaves last in `known_` the nearest world at or before `tick`, whether played or stored.
    Result<void> find_start(Tick tick);
    /// Plays the tick after the last in `known_`, and adds it.
    Result<Played> advance(const RecordedTick& tick, Checkpoints keep);
    [[nodiscard]] Error refusal(const Mismatch& found, const Snapshot& before) const;
    void remember(KnownWorld world);

    JournalReader& reader_;
    GameRun run_;
    Player::Keep keep_;
    /// By ascending tick.
    std::vector<KnownWorld> known_;
    /// The tick that the game's world was left at.
    std::optional<Tick> world_at_;
};

} // namespace stele::detail
