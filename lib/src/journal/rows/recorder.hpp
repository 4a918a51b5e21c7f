#pragma once

#include "journal/rows/tables.hpp"

namespace stele::detail {

/// A tick as the game gave it.
struct NewTick {
    Tick tick = 0;
    Snapshot snapshot;
    std::string inputs;
    /// In an input journal they have no worlds.
    std::vector<Checkpoint> checkpoints;
};

/// Appends ticks, within the caller's transaction.
///
/// A keyframe is never written before the deltas since the last are more work to read than it is. A
/// large world gets one then, so that a seek costs about two loads. A small one goes on for as long
/// as a seek is quick, up to `keyframe_every` ticks.
class Recorder {
  public:
    /// `options` must outlive it.
    Recorder(Database& database, const JournalOptions& options)
        : database_(database), options_(options), footprint_(options.limits) {}

    /// A tick that is ready to be written.
    struct Prepared {
        TickRow row;
        Snapshot snapshot;
        DeltaHistory history;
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

    /// Whether the last tick was recorded without its world, which `store_last_world` can still
    /// add.
    [[nodiscard]] bool can_store_world(Tick tick) const {
        return last_ && last_->row.tick == tick && !last_->row.has_world();
    }
    /// Makes that tick a keyframe.
    Result<void> store_last_world();

    /// To be called when ticks may have been taken back.
    void forget() { last_.reset(); }
    /// Makes the next tick a keyframe.
    void restart() { restart_ = true; }

  private:
    /// The ticks since the last keyframe, by `work_of_delta`.
    struct Chain {
        std::uint64_t keyframe_work = 0;
        std::uint64_t delta_work = 0;

        void add(const TickRow& row, ByteView data);
    };

    struct Last {
        TickRow row;
        /// With the metadata that was stored.
        Snapshot snapshot;
        DeltaHistory history;
        Chain chain{};
    };

    [[nodiscard]] bool keyframe_due(Tick tick) const;
    Result<Last> read_last(const Extent& extent);
    /// Leaves `last_` empty unless `tick` can be a delta from it.
    Result<void> find_base(const Extent& extent, Tick tick);
    [[nodiscard]] Snapshot with_all_metadata(const Snapshot& snapshot) const;

    Database& database_;
    const JournalOptions& options_;
    Footprint footprint_;
    PredictorChooser chooser_;
    std::optional<Last> last_;
    bool restart_ = false;
};

} // namespace stele::detail
