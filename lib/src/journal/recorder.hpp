#pragma once

#include "journal/tables.hpp"

namespace stele::detail {

/// A tick as the game gave it.
struct NewTick {
    Tick tick = 0;
    Snapshot snapshot;
    std::string inputs;
    std::vector<Checkpoint> checkpoints;
};

/// Appends ticks, within the caller's transaction.
///
/// A keyframe is written when the deltas since the last one outweigh it. So a journal is at most
/// about twice its deltas, and reaching any tick reads at most about two keyframes' worth of bytes.
class Recorder {
  public:
    /// `metadata` is for every tick.
    Recorder(Database& database, const Limits& limits, Metadata metadata)
        : database_(database), footprint_(limits), metadata_(std::move(metadata)) {}

    /// A tick that is ready to be written.
    struct Prepared {
        Extent extent;
        TickRow row;
        Snapshot snapshot;
        Bytes data;
        /// Empty if the last tick's will do.
        Bytes header{};
        PackedCheckpoints checkpoints{};
    };

    /// To be called before a transaction begins: SQLite refuses to commit one that has met a
    /// damaged page, even in a read.
    Result<void> load_last_tick();
    /// Writes nothing, so a refusal leaves the transaction as it was.
    Result<Prepared> prepare(NewTick tick);
    /// Takes what `prepare` has just given.
    Result<void> append(Prepared tick);

    /// To be called when ticks may have been taken back.
    void forget() { last_.reset(); }
    /// Makes the next tick a keyframe.
    void restart() { restart_ = true; }

  private:
    struct Last {
        TickRow row;
        /// With the metadata that was stored.
        Snapshot snapshot;
        std::uint64_t keyframe_weight = 0;
        std::uint64_t delta_weight = 0;
    };

    Result<Last> read_last(const Extent& extent);
    /// Leaves `last_` empty unless `tick` can be a delta from it.
    Result<void> find_base(const Extent& extent, Tick tick);
    [[nodiscard]] Snapshot with_all_metadata(const Snapshot& snapshot) const;

    Database& database_;
    Footprint footprint_;
    Metadata metadata_;
    std::optional<Last> last_;
    bool restart_ = false;
};

} // namespace stele::detail
