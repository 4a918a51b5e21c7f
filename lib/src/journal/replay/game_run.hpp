// The game, played from the inputs of a recording.
#pragma once

#include "journal/read/reader.hpp"
#include "journal/replay/mismatch.hpp"

namespace stele::detail {

/// All that a journal says of a tick apart from its worlds.
struct RecordedTick {
    TickInfo info;
    std::shared_ptr<const Schema> schema;
    Metadata metadata;
};

/// It also checks the checksums of the tick's blobs. The error is `stale` if `before`, which was
/// read earlier, no longer has its hash.
Result<RecordedTick> read_recorded(JournalReader& reader, Tick tick,
                                   const std::optional<TickInfo>& before = {});

/// Whether the schema has this very type.
inline bool declares(const Schema& schema, const Declaration& type) {
    const Declaration* found = schema.find(type.role, type.name);
    return found != nullptr && *found == type;
}

/// It holds no transaction while the game plays.
class GameRun {
  public:
    /// The file, and what the game refers to, must outlive it.
    GameRun(const JournalFile& file, Game game) : file_(file), game_(std::move(game)) {}

    [[nodiscard]] WorldRef world() const { return game_.world; }

    /// Names the file and the tick.
    template <class T> Result<T> placed(Tick tick, Result<T> result) const {
        return file_.named(at_tick(tick, std::move(result)));
    }

    /// Restores the world that was recorded at a tick.
    Result<void> start_from(Tick tick, const Snapshot& recorded);
    /// Whether the game has another schema than the recording had there.
    [[nodiscard]] bool is_old(const Schema& recorded) const;
    /// Whether a game that plays the same gets the hashes that follow this recorded world.
    Result<bool> hashes_alike(Tick tick, const Snapshot& recorded) const;
    /// Plays inputs of the game's schema.
    Step play(std::vector<RecordedInput> inputs, Checkpoints keep);

  private:
    const JournalFile& file_;
    Game game_;
};

} // namespace stele::detail
