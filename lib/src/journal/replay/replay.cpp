#include <stele/replay.hpp>

#include "journal/read/read_ahead.hpp"
#include "journal/read/scan.hpp"

namespace stele {

using namespace detail;

namespace {

/// The last stored world before `tick`, unless it is damaged. `skipped` gets the ticks between.
Result<std::optional<Snapshot>> world_before(JournalReader& reader, Tick tick,
                                             std::uint64_t& skipped) {
    const Result<StoredWorld> stored =
        tick == 0 ? StoredWorld() : find_stored_world(reader, tick - 1, Direction::backward);
    if (stored && !stored->tick) return std::optional<Snapshot>();
    Result<Snapshot> world = stored ? stale_if_gone(reader.at(*stored->tick)) : stored.error();
    if (failed_with(world, ErrorCode::damaged)) return std::optional<Snapshot>();
    STELE_TRY(world);
    skipped = stored->skipped;
    return std::optional(std::move(*world));
}

} // namespace

Result<void> replay(const Journal& journal, const std::function<void(const ReplayedTick&)>& visit,
                    const ReplayOptions& options) {
    JournalReader reader = JournalAccess::new_reader(journal);
    STELE_LET(const Extent all, extent_to_scan(reader, options.ticks, options.filter));
    const Extent chosen = all.within(options.ticks);
    if (chosen.empty()) return {};
    std::uint64_t skipped = 0;
    STELE_LET(std::optional<Snapshot> before, world_before(reader, chosen.span().first, skipped));
    bool visited = false;
    ReadAhead ticks(reader, chosen, true);
    STELE_TRY(each_tick(chosen, options.progress, [&](Tick tick) -> Result<bool> {
        STELE_LET(TickWithWorld stored, ticks.take(tick));
        auto& [info, world] = stored;
        if (!world) {
            ++skipped;
            return true;
        }
        info.skipped = std::exchange(skipped, 0);
        visit({std::move(info), diff(before ? *before : *world, *world, options.filter), !before});
        before = std::move(world);
        visited = true;
        return true;
    }));
    // Its error says where the worlds are.
    if (!visited) STELE_TRY(reader.at(chosen.span().first));
    return {};
}

} // namespace stele
