#include <stele/journal_cursor.hpp>

#include "journal/reader.hpp"
#include "world/api/step.hpp"
#include "world/capture/capture.hpp"

namespace stele {

using namespace detail;

namespace {

/// Sets both or neither.
Result<void> read_place(Player& player, const Extent& extent, Tick tick, TickInfo& info,
                        Snapshot& snapshot) {
    STELE_LET(TickInfo found, player.info(extent, tick));
    STELE_LET(Snapshot world, player.at(extent, tick));
    info = std::move(found);
    snapshot = std::move(world);
    return {};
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

Result<bool> JournalCursor::move(bool forward) {
    return reader().read([&](const Extent& extent) -> Result<bool> {
        STELE_TRY(check_current(reader().file().database, extent, info_));
        const std::optional<Tick> to = forward ? extent.from(tick() + 1) : extent.before(tick());
        if (to) STELE_TRY(read_place(reader().player(), extent, *to, info_, snapshot_));
        return to.has_value();
    });
}

Result<bool> JournalCursor::next() { return move(true); }
Result<bool> JournalCursor::previous() { return move(false); }

Result<void> JournalCursor::seek(Tick tick) {
    return reader().read([&](const Extent& extent) {
        return read_place(reader().player(), extent, tick, info_, snapshot_);
    });
}

Result<void> JournalCursor::seek(std::string_view mark) {
    STELE_LET(const Tick marked, reader().tick_of(mark));
    return seek(marked);
}

Result<void> JournalCursor::restore(World& world) const { return restore(world, {}); }

Result<void> JournalCursor::restore(World& world, const RestoreOptions& options) const {
    return reader().file().named(at_tick(tick(), world.restore(snapshot_, options)));
}

Result<Step> JournalCursor::step(World& world, Checkpoints keep) const {
    std::vector<RecordedInput> inputs = info_.inputs;
    if (!inputs.empty() && snapshot_.schema() != *core_of(world).types.schemas.described) {
        STELE_TRY(reader().file().named(at_tick(tick(), evolve_tick(world, snapshot_, inputs))));
    }
    return StepAccess::recorded(world, std::move(inputs), keep);
}

} // namespace stele
