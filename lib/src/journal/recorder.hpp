#pragma once

#include "journal/player.hpp"

namespace stele::detail {

/// Appends ticks, within the caller's transaction.
///
/// A keyframe is written when the deltas since the last one outweigh it. So a journal is at most
/// about twice its deltas, and reaching any tick reads at most about two keyframes' worth of bytes.
class Recorder {
  public:
    Recorder(Database& database, Player& player)
        : database_(database), player_(player), footprint_(player.limits()) {}

    /// A tick that is ready to be written.
    struct Prepared {
        Tick first = 0;
        TickRow row;
        Snapshot snapshot;
        Bytes data;
        bool new_header = false;
    };

    /// Writes nothing, so a refusal leaves the transaction as it was.
    Result<Prepared> prepare(const Snapshot& snapshot, std::string inputs);
    /// Takes what `prepare` has just given.
    Result<Tick> append(Prepared tick);
    /// To be called when ticks may have been taken back.
    void forget() { last_.reset(); }

  private:
    struct Last {
        TickRow row;
        Snapshot snapshot;
        std::uint64_t keyframe_weight = 0;
        std::uint64_t delta_weight = 0;
    };

    Result<Last> resume(Tick tick);

    Database& database_;
    Player& player_;
    Footprint footprint_;
    std::optional<Last> last_;
};

} // namespace stele::detail
