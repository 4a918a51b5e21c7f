#include "journal/replay/game_run.hpp"

#include "world/api/step.hpp"
#include "world/api/world_ref.hpp"

#include <algorithm>

namespace stele::detail {

Result<RecordedTick> read_recorded(JournalReader& reader, Tick tick,
                                   const std::optional<TickInfo>& before) {
    return reader.read([&](const Extent& extent) -> Result<RecordedTick> {
        Database& database = reader.file().database;
        if (before && extent.holds(before->tick)) {
            STELE_LET(const TickRow row, read_tick(database, extent, before->tick));
            if (row.hash != before->hash) {
                return Error(ErrorCode::stale, cat("tick ", row.tick,
                                                   " was recorded anew meanwhile; work on a copy"));
            }
        }
        STELE_LET(TickInfo info, reader.player().info(extent, tick));
        STELE_TRY(reader.player().check_blobs(extent, tick));
        STELE_LET(const TickRow row, read_tick(database, extent, tick));
        STELE_LET(const Header* header, at_tick(tick, reader.player().header(row)));
        return RecordedTick{std::move(info), header->schema, header->metadata};
    });
}

Result<void> GameRun::start_from(Tick tick, const Snapshot& recorded) {
    return placed(tick, world().restore(recorded));
}

bool GameRun::is_old(const Schema& recorded) const { return recorded != described_schema(world()); }

// They do if the game has only gained types, and those are not in the migrated world.
Result<bool> GameRun::hashes_alike(Tick tick, const Snapshot& recorded) const {
    const Schema& old = recorded.schema();
    if (!is_old(old)) return true;
    const Schema& now = described_schema(world());
    const auto same_type = [&](const SchemaEntry& entry) {
        return declares(now, *entry.declaration);
    };
    const auto same_version = [&](const auto& module) {
        return SchemaAccess::version_of(now, module.first) == module.second;
    };
    if (old.version() != now.version() || !std::ranges::all_of(old.modules(), same_version) ||
        !std::ranges::all_of(SchemaAccess::entries(old), same_type)) {
        return false;
    }
    STELE_LET(const Snapshot migrated, placed(tick, world().evolve(recorded)));
    return migrated.hash() == recorded.hash();
}

Step GameRun::play(std::vector<RecordedInput> inputs, Checkpoints keep) {
    Step step = StepAccess::recorded(world(), std::move(inputs), keep);
    game_.play(step);
    return step;
}

} // namespace stele::detail
