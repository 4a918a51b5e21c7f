#include "journal/replay/played_ticks.hpp"

#include "journal/read/scan.hpp"
#include "world/api/world_ref.hpp"

#include <algorithm>

namespace stele::detail {
namespace {

/// Whether `world` is a world of `schema` too.
bool has_types_of(const Schema& schema, const Snapshot& world) {
    const auto declared = [&](const DeclarationRef& type) { return declares(schema, *type); };
    return schema == world.schema() ||
           std::ranges::all_of(state_of(world).sections, [&](const SectionRef& section) {
               return std::ranges::all_of(section->shape->types, declared);
           });
}

/// `world` must have only types of the tick's schema, as it does if it has the recorded hash.
Snapshot as_recorded(const Snapshot& world, const RecordedTick& tick) {
    return make_snapshot(tick.schema, state_of(world).sections).with_metadata(tick.metadata);
}

} // namespace

Result<void> PlayedTicks::find_start(Tick tick) {
    while (!known_.empty() && known_.back().tick > tick) known_.pop_back();
    if (!known_.empty()) {
        STELE_LET(const bool usable, reader_.read([&](const Extent& extent) -> Result<bool> {
            const auto& [known_tick, world] = known_.back();
            if (!extent.holds(known_tick)) return false;
            STELE_LET(const TickRow wanted, read_tick(reader_.file().database, extent, tick));
            if (wanted.keyframe > known_tick) return false;
            STELE_LET(const TickRow row, read_tick(reader_.file().database, extent, known_tick));
            STELE_LET(const auto schema, reader_.player().schema_at(extent, known_tick));
            // A rewind may have put another run in its place.
            return row.hash == world.hash() && *schema == world.schema();
        }));
        if (!usable) known_.clear();
    }
    if (!known_.empty()) return {};
    STELE_LET(const StoredWorld stored, find_stored_world(reader_, tick, Direction::backward));
    STELE_LET(Snapshot world, reader_.at(stored.tick.value_or(tick)));
    known_.push_back({stored.tick.value_or(tick), std::move(world)});
    return {};
}

Result<Snapshot> PlayedTicks::at(Tick tick) {
    STELE_TRY(find_start(tick));
    while (known_.back().tick != tick) {
        const Tick next = known_.back().tick + 1;
        STELE_LET(const RecordedTick recorded, stale_if_gone(read_recorded(reader_, next)));
        if (recorded.info.has_world) {
            STELE_LET(Snapshot world, stale_if_gone(reader_.at(next)));
            remember({next, std::move(world)});
        } else {
            STELE_TRY(advance(recorded, Checkpoints::off));
        }
    }
    return known_.back().snapshot;
}

Result<PlayedTicks::Played> PlayedTicks::play(const RecordedTick& tick, Checkpoints keep) {
    if (known_.empty() || known_.back().tick + 1 != tick.info.tick) {
        STELE_TRY(at(tick.info.tick - 1));
    }
    return advance(tick, keep);
}

Result<PlayedTicks::Played> PlayedTicks::advance(const RecordedTick& tick, Checkpoints keep) {
    const TickInfo& info = tick.info;
    const Snapshot before = known_.back().snapshot;
    const WorldRef world = run_.world();
    // The game is free to use its world between two moves of a cursor.
    if (std::exchange(world_at_, std::nullopt) != info.tick - 1 ||
        world.snapshot().hash() != before.hash()) {
        STELE_TRY(run_.start_from(info.tick - 1, before));
    }
    std::vector<RecordedInput> inputs = info.inputs;
    if (!inputs.empty() && run_.is_old(*tick.schema)) {
        STELE_TRY(run_.placed(info.tick, evolve_tick(world, before, inputs)));
    }
    const bool only_to_check = keep == Checkpoints::off && !info.checkpoints.empty();
    const Step step = run_.play(std::move(inputs), only_to_check ? Checkpoints::hashes : keep);
    const Snapshot end = world.snapshot();
    Comparison found;
    compare_runs(info.tick, RunOfTick(info), {end, step.checkpoints()}, {}, found);
    if (found.mismatch) return refusal(*found.mismatch, before);

    Played played{as_recorded(end, tick), {}};
    if (!only_to_check) {
        played.checkpoints.assign(step.checkpoints().begin(), step.checkpoints().end());
    }
    for (Checkpoint& checkpoint : played.checkpoints) {
        if (!checkpoint.world) continue;
        // One that the recording has no hash of may use a type that its schema lacks.
        checkpoint.world = has_types_of(*tick.schema, *checkpoint.world)
                               ? std::optional(as_recorded(*checkpoint.world, tick))
                               : std::nullopt;
    }
    world_at_ = info.tick;
    remember({info.tick, played.end});
    return played;
}

Error PlayedTicks::refusal(const Mismatch& found, const Snapshot& before) const {
    const Result<bool> alike = run_.hashes_alike(found.tick, before);
    if (!alike.has_value()) return alike.error();
    const Error error =
        *alike ? Error(ErrorCode::conflict,
                       cat("the game does not play as recorded at ", place_of(found),
                           "; use the build that recorded it, or look for a desync"))
               : Error(ErrorCode::schema_mismatch,
                       cat("the game does not get the recorded hash at ", place_of(found),
                           ", and its schema has changed since; use the build that recorded it, "
                           "or stele::resimulate, which compares the stored worlds"));
    return in_file(reader_.file().path, error);
}

void PlayedTicks::remember(KnownWorld world) {
    if (keep_ == Player::Keep::last) known_.clear();
    known_.push_back(std::move(world));
    const Tick head = known_.back().tick;
    for (std::size_t i = known_.size() - 1; i >= 2; --i) {
        if (known_[i].tick - known_[i - 2].tick > head - known_[i].tick) continue;
        known_.erase(known_.begin() + static_cast<std::ptrdiff_t>(i) - 1);
    }
}

} // namespace stele::detail
