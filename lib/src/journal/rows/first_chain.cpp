#include "journal/rows/first_chain.hpp"

namespace stele::detail {

Result<Extent> ticks_to_keep(Database& database, const Extent& all, TickRange wanted) {
    STELE_LET(Extent kept, all.require_some(wanted));
    // A start that stays is not read, so damage there does not stop a rewind.
    if (kept.span().first == all.span().first) return kept;
    STELE_LET(const TickRow first, read_tick(database, all, kept.span().first));
    return first.has_world() ? kept : all.within(TickRange{first.keyframe, wanted.end});
}

Result<std::vector<StoredTick>> first_chain(Database& database, Player& player, const Extent& all,
                                            const Extent& kept) {
    std::vector<StoredTick> chain;
    const Tick first = kept.span().first;
    Snapshot before;
    DeltaHistory history;
    PredictorChooser chooser;
    for (Tick tick = first; kept.holds(tick); ++tick) {
        Result<TickRow> row = read_tick(database, all, tick);
        if (row && (row->is_keyframe() || !row->has_world())) break;
        const Result<Snapshot> world = row ? player.at(all, tick) : row.error();
        if (tick != first && failed_with(world, ErrorCode::damaged)) break;
        STELE_TRY(world);
        STELE_LET(Bytes data,
                  at_tick(tick, tick == first ? pack_keyframe(*world, player.limits())
                                              : pack_delta(before, *world, player.limits(), history,
                                                           chooser)));
        row->keyframe = first;
        chain.push_back({std::move(*row), std::move(data)});
        before = *world;
    }
    return chain;
}

} // namespace stele::detail
