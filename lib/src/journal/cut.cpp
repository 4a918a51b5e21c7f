#include "journal/cut.hpp"

#include "journal/marks.hpp"

namespace stele::detail {
namespace {

/// `first` is a keyframe by now.
Result<void> drop_outside(Database& database, const Extent& all, Extent kept,
                          const TickRow& first) {
    const Tick end = kept.span().end;
    if (first.tick != all.span().first) {
        STELE_TRY(database.run("DELETE FROM ticks WHERE tick < ?", {first.tick}));
        STELE_TRY(database.run("DELETE FROM checkpoints WHERE tick < ?", {first.tick}));
        STELE_TRY(database.run("DELETE FROM headers WHERE id < ?", {first.header}));
    }
    if (end != all.span().end) {
        const Result<TickRow> last = read_tick(database, kept, end - 1);
        STELE_TRY(last);
        STELE_TRY(database.run("DELETE FROM ticks WHERE tick >= ?", {end}));
        STELE_TRY(database.run("DELETE FROM checkpoints WHERE tick >= ?", {end}));
        STELE_TRY(database.run("DELETE FROM headers WHERE id > ?", {last->header}));
    }
    kept.marks = all.marks;
    STELE_TRY(drop_marks(database, kept));
    return write_extent(database, kept);
}

} // namespace

Result<std::pair<TickRow, Bytes>> as_keyframe(Database& database, Player& player,
                                              const Extent& extent, Tick tick) {
    const Result<Snapshot> world = player.at(extent, tick);
    STELE_TRY(world);
    Result<TickRow> row = read_tick(database, extent, tick);
    STELE_TRY(row);
    Result<Bytes> data = at_tick(tick, pack_delta({}, *world, player.limits()));
    STELE_TRY(data);
    row->keyframe = tick;
    return std::pair(std::move(*row), std::move(*data));
}

Result<void> cut_to(Database& database, const Limits& limits, TickRange keep) {
    const Result<Extent> all = read_extent(database);
    STELE_TRY(all);
    const Result<Extent> kept = all->require_some(keep);
    STELE_TRY(kept);
    const Tick start = kept->span().first;
    // A start that stays is not read, so damage there does not stop a rewind.
    TickRow first{start};
    if (start != all->span().first) {
        Player player(database, limits);
        const auto keyframe = as_keyframe(database, player, *all, start);
        STELE_TRY(keyframe);
        first = keyframe->first;
        STELE_TRY(write_tick(database, first, keyframe->second));
    }
    STELE_TRY(drop_outside(database, *all, *kept, first));
    return database.run("PRAGMA incremental_vacuum");
}

Result<void> drop_all(Database& database) {
    return database.script("DELETE FROM extent; DELETE FROM marks; DELETE FROM checkpoints; "
                           "DELETE FROM ticks; DELETE FROM headers; PRAGMA incremental_vacuum");
}

Result<void> drop_old_chains(Database& database, std::uint64_t count) {
    const Result<Extent> all = read_extent(database);
    STELE_TRY(all);
    if (all->count() <= count) return {};
    Result<TickRow> row = read_tick(database, *all, all->last(count).first);
    if (row) row = read_tick(database, *all, row->keyframe);

    STELE_TRY(row);
    if (row->tick == all->span().first) return {};
    return drop_outside(database, *all, all->within(TickRange{row->tick, end_of_ticks}), *row);
}

} // namespace stele::detail
