#pragma once

#include "journal/tables.hpp"
#include "snapshot/footprint.hpp"

namespace stele::detail {

/// Reads ticks. It keeps the last one, so that a later tick of the same chain costs only the deltas
/// between.
class Player {
  public:
    Player(Database& database, const Limits& limits) : database_(database), footprint_(limits) {}

    [[nodiscard]] const Limits& limits() const { return footprint_.limits(); }

    Result<Snapshot> at(Tick tick);
    Result<TickInfo> info(Tick tick);
    /// To be called when ticks may have been taken back.
    void forget();

  private:
    struct Position {
        TickRow row;
        Snapshot snapshot;
    };

    /// Of a tick that the caller asked for, and that may not exist.
    Result<TickRow> row_of(Tick tick);
    Result<const Header*> header(std::uint64_t id);
    Result<Snapshot> apply(const TickRow& row, const Snapshot& base);

    Database& database_;
    Footprint footprint_;
    std::optional<Position> position_;
    std::optional<std::pair<std::uint64_t, Header>> header_;
};

} // namespace stele::detail
