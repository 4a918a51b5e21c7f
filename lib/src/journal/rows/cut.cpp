#include "journal/rows/cut.hpp"

#include "journal/rows/first_chain.hpp"

namespace stele::detail {

namespace {

Result<void> drop_rows(Database& database, TickRange ticks) {
    STELE_TRY(drop_ticks(database, ticks));
    return drop_checkpoints(database, ticks);
}

/// The first that is kept is a keyframe by now.
Result<void> drop_outside(Database& database, const Extent& all, Extent kept) {
    const auto [first, end] = kept.span();
    if (first != all.span().first) {
        STELE_LET(const TickRow row, read_tick(database, kept, first));
        STELE_TRY(drop_rows(database, {0, first}));
        STELE_TRY(database.run("DELETE FROM headers WHERE id < ?", {row.header}));
    }
    if (end != all.span().end) {
        STELE_LET(const TickRow row, read_tick(database, kept, end - 1));
        STELE_TRY(drop_rows(database, {end, end_of_ticks}));
        STELE_TRY(database.run("DELETE FROM headers WHERE id > ?", {row.header}));
    }
    kept.marks = all.marks;
    STELE_TRY(drop_marks(database, kept));
    return write_extent(database, kept);
}

} // namespace

Result<void> cut_to(Database& database, const Limits& limits, TickRange keep) {
    STELE_LET(const Extent all, read_extent(database));
    STELE_LET(const Extent kept, ticks_to_keep(database, all, keep));
    if (kept.span().first != all.span().first) {
        Player player(database, limits);
        STELE_LET(const auto chain, first_chain(database, player, all, kept));
        for (const auto& [row, data] : chain) STELE_TRY(replace_tick(database, row, data));
    }
    STELE_TRY(drop_outside(database, all, kept));
    return database.run("PRAGMA incremental_vacuum");
}

Result<void> drop_all(Database& database) {
    return database.script(
        "DELETE FROM extent; DELETE FROM gaps; DELETE FROM marks; DELETE FROM pieces; "
        "DELETE FROM checkpoints; DELETE FROM ticks; DELETE FROM headers; "
        "PRAGMA incremental_vacuum");
}

Result<void> drop_old_chains(Database& database, std::uint64_t count) {
    STELE_LET(const Extent all, read_extent(database));
    if (all.count() <= count) return {};
    STELE_LET(const TickRow oldest, read_tick(database, all, all.last(count).first));
    if (oldest.keyframe == all.span().first) return {};
    return drop_outside(database, all, all.within(TickRange{oldest.keyframe, end_of_ticks}));
}

} // namespace stele::detail
