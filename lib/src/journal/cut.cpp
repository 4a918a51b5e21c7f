#include "journal/cut.hpp"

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
        STELE_LET(const TickRow last, read_tick(database, kept, end - 1));
        STELE_TRY(database.run("DELETE FROM ticks WHERE tick >= ?", {end}));
        STELE_TRY(database.run("DELETE FROM checkpoints WHERE tick >= ?", {end}));
        STELE_TRY(database.run("DELETE FROM headers WHERE id > ?", {last.header}));
    }
    kept.marks = all.marks;
    STELE_TRY(drop_marks(database, kept));
    return write_extent(database, kept);
}

} // namespace

Result<std::pair<TickRow, Bytes>> as_keyframe(Database& database, Player& player,
                                              const Extent& extent, Tick tick) {
    STELE_LET(const Snapshot world, player.at(extent, tick));
    STELE_LET(TickRow row, read_tick(database, extent, tick));
    STELE_LET(Bytes data, at_tick(tick, pack_delta({}, world, player.limits())));
    row.keyframe = tick;
    return std::pair(std::move(row), std::move(data));
}

Result<void> cut_to(Database& database, const Limits& limits, TickRange keep) {
    STELE_LET(const Extent all, read_extent(database));
    STELE_LET(const Extent kept, all.require_some(keep));
    const Tick start = kept.span().first;
    // A start that stays is not read, so damage there does not stop a rewind.
    TickRow first{start};
    if (start != all.span().first) {
        Player player(database, limits);
        STELE_LET(const auto keyframe, as_keyframe(database, player, all, start));
        first = keyframe.first;
        STELE_TRY(write_tick(database, first, keyframe.second));
    }
    STELE_TRY(drop_outside(database, all, kept, first));
    return database.run("PRAGMA incremental_vacuum");
}

Result<void> drop_all(Database& database) {
    return database.script("DELETE FROM extent; DELETE FROM marks; DELETE FROM checkpoints; "
                           "DELETE FROM ticks; DELETE FROM headers; PRAGMA incremental_vacuum");
}

Result<void> drop_old_chains(Database& database, std::uint64_t count) {
    STELE_LET(const Extent all, read_extent(database));
    if (all.count() <= count) return {};
    STELE_LET(const TickRow oldest, read_tick(database, all, all.last(count).first));
    STELE_LET(const TickRow first, read_tick(database, all, oldest.keyframe));
    if (first.tick == all.span().first) return {};
    return drop_outside(database, all, all.within(TickRange{first.tick, end_of_ticks}), first);
}

} // namespace stele::detail
