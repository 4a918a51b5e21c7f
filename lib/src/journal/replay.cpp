#include <stele/replay.hpp>

#include "journal/scan.hpp"

namespace stele {

using namespace detail;

Result<void> replay(const Journal& journal, const std::function<void(const ReplayedTick&)>& visit,
                    const ReplayOptions& options) {
    JournalReader reader = JournalAccess::new_reader(journal);
    STELE_LET(const Extent all, extent_to_scan(reader, options.ticks, options.filter));
    const Extent chosen = all.within(options.ticks);
    std::optional<Snapshot> before;
    if (const std::optional<Tick> earlier = all.before(chosen.span().first)) {
        Result<Snapshot> world = stale_if_gone(reader.at(*earlier));
        if (!world && world.error().code() != ErrorCode::damaged) return world.error();
        if (world) before = std::move(*world);
    }
    return each_tick(chosen, options.progress, [&](Tick tick) -> Result<bool> {
        STELE_LET(const TickInfo info, reader.info(tick));
        STELE_LET(Snapshot world, reader.at(tick));
        visit({info, diff(before ? *before : world, world, options.filter), !before});
        before = std::move(world);
        return true;
    });
}

} // namespace stele
