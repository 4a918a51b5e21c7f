#include <stele/journal_cursor.hpp>

#include "journal/read/scan.hpp"
#include "journal/replay/played_ticks.hpp"
#include "world/api/step.hpp"
#include "world/api/world_ref.hpp"

namespace stele {

using namespace detail;

namespace {

/// Sets both or neither. False if the tick has no stored world.
Result<bool> read_if_stored(Player& player, const Extent& extent, Tick tick, TickInfo& info,
                            Snapshot& snapshot) {
    TickInfo found;
    STELE_LET(std::optional<Snapshot> world, player.stored_world(extent, tick, &found));
    if (!world) return false;
    snapshot = std::move(*world);
    info = std::move(found);
    return true;
}

/// That the ticks around `here` are still those of the run that the cursor was following.
Result<void> check_current(Database& database, const Extent& extent, const TickInfo& here) {
    const auto stale = [&](std::string_view what) {
        return Error(ErrorCode::stale, cat("the cursor's tick ", here.tick, " has gone in a ", what,
                                           "; the journal now ", extent.contents()));
    };
    if (here.tick < extent.span().first) return stale("trim");
    if (!extent.holds(here.tick)) return stale("rewind");
    STELE_LET(const TickRow row, read_tick(database, extent, here.tick));
    return row.hash == here.hash ? Result<void>() : stale("rewind");
}

} // namespace

JournalCursor::JournalCursor(std::unique_ptr<JournalReader> reader) : reader_(std::move(reader)) {}
JournalCursor::JournalCursor(JournalCursor&&) noexcept = default;
JournalCursor& JournalCursor::operator=(JournalCursor&&) noexcept = default;
JournalCursor::~JournalCursor() = default;

JournalReader& JournalCursor::reader() const {
    if (reader_ == nullptr) misuse("the cursor has been moved from");
    return *reader_;
}

void JournalCursor::play_with(Game game) {
    played_ = std::make_unique<PlayedTicks>(reader(), std::move(game), Player::Keep::several);
}

Result<bool> JournalCursor::move(bool forward) {
    StoredWorld to;
    bool arrived = false;
    STELE_TRY(reader().read([&](const Extent& extent) -> Result<void> {
        STELE_TRY(check_current(reader().file().database, extent, info_));
        to.tick = forward ? extent.from(tick() + 1) : extent.before(tick());
        if (!to.tick) return {};
        STELE_LET(arrived, read_if_stored(reader().player(), extent, *to.tick, info_, snapshot_));
        return {};
    }));
    if (!to.tick || arrived) return arrived;
    if (played_ == nullptr) {
        STELE_LET(to, find_stored_world(reader(), *to.tick,
                                        forward ? Direction::forward : Direction::backward));
        if (!to.tick) return false;
    }
    STELE_TRY(stale_if_gone(seek(*to.tick)));
    info_.skipped = to.skipped;
    return true;
}

Result<bool> JournalCursor::next() { return move(true); }
Result<bool> JournalCursor::previous() { return move(false); }

Result<void> JournalCursor::seek(Tick tick) {
    STELE_LET(const bool arrived, reader().read([&](const Extent& extent) {
        return read_if_stored(reader().player(), extent, tick, info_, snapshot_);
    }));
    if (arrived) return {};
    STELE_LET(TickInfo info, reader().info(tick));
    STELE_LET(Snapshot world, played_ == nullptr ? reader().at(tick) : played_->at(tick));
    if (world.hash() != info.hash) {
        return in_file(reader().file().path,
                       Error(ErrorCode::stale, cat("tick ", tick, " was recorded anew meanwhile")));
    }
    info_ = std::move(info);
    snapshot_ = std::move(world);
    return {};
}

Result<void> JournalCursor::seek(std::string_view mark) {
    STELE_LET(const Tick marked, reader().tick_of(mark));
    return seek(marked);
}

Result<void> JournalCursor::restore(WorldRef world, const RestoreOptions& options) const {
    return reader().file().named(at_tick(tick(), world.restore(snapshot_, options)));
}

Result<Step> JournalCursor::step(WorldRef world, Checkpoints keep) const {
    std::vector<RecordedInput> inputs = info_.inputs;
    if (!inputs.empty() && snapshot_.schema() != described_schema(world)) {
        STELE_TRY(reader().file().named(at_tick(tick(), evolve_tick(world, snapshot_, inputs))));
    }
    return StepAccess::recorded(world, std::move(inputs), keep);
}

} // namespace stele
