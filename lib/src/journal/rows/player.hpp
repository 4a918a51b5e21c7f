#pragma once

#include "journal/rows/tables.hpp"

#include <stele/journal_cursor.hpp>

namespace stele::detail {

/// Reads ticks, within the caller's transaction; `extent` is of that transaction too.
///
/// It keeps the world that it read last, so a later tick of the same chain costs only the deltas
/// between. With `Keep::several` it also keeps a few earlier ones, ever further apart, so that
/// stepping back costs little more than stepping forward. Whatever it has kept is compared with its
/// row before it is used, so a rewind needs no telling.
class Player {
  public:
    enum class Keep : std::uint8_t { last, several };

    Player(Database& database, const Limits& limits, Keep keep = Keep::last)
        : database_(database), checks_(limits), keep_(keep) {}

    [[nodiscard]] const Limits& limits() const { return checks_.footprint.limits(); }

    /// Of the tick that `at` has just given.
    [[nodiscard]] const DeltaHistory& history() const { return cache_.back().history; }

    /// Of a tick that the caller asked for, and that may not exist.
    Result<TickRow> row_of(const Extent& extent, Tick tick);
    /// The error is `not_stored` if the tick has no world.
    Result<Snapshot> at(const Extent& extent, Tick tick);
    Result<TickInfo> info(const Extent& extent, Tick tick);
    /// Both for the price of one: it sets `info` unless that is null, and gives the world if the
    /// tick has one.
    Result<std::optional<Snapshot>> stored_world(const Extent& extent, Tick tick, TickInfo* info);
    /// Those of a tick without a world have none either.
    Result<std::vector<Checkpoint>> checkpoints(const Extent& extent, Tick tick);
    /// Checks the checksums of a tick's blobs, without decoding them.
    Result<void> check_blobs(const Extent& extent, Tick tick);
    /// Valid until the next call.
    Result<const Header*> header(const TickRow& row);
    Result<std::shared_ptr<const Schema>> schema_at(const Extent& extent, Tick tick);

  private:
    struct CachedTick {
        Tick tick = 0;
        Snapshot snapshot;
        DeltaHistory history;
        /// Of the tick's data and the world before it, which are what the history depends on.
        std::uint64_t history_hash = 0;
    };
    struct CachedHeader {
        std::uint64_t checksum = 0;
        /// The header may be the copy in this tick, which says nothing of another keyframe's.
        Tick keyframe = 0;
        Header header;
    };

    Result<Snapshot> world_of(const Extent& extent, const TickRow& wanted);
    Result<TickInfo> info_of(const Extent& extent, const TickRow& row);
    /// Leaves last in the cache what `wanted` is best reached from, if anything.
    void drop_unusable(const Extent& extent, const TickRow& wanted);
    /// Adds `stop`, a tick of the chain of `wanted`, to the cache.
    Result<void> advance(const Extent& extent, const TickRow& wanted, Tick stop);
    Result<void> apply(std::optional<DeltaChain>& chain, const TickRow& row, const Snapshot* base,
                       DeltaHistory& history);
    void add_to_cache(CachedTick cached, Tick keyframe);

    Database& database_;
    Checks checks_;
    Keep keep_;
    /// By ascending tick.
    std::vector<CachedTick> cache_;
    std::optional<CachedHeader> header_;
    /// Of the chain that is being applied.
    std::shared_ptr<const Schema> schema_;
};

} // namespace stele::detail
