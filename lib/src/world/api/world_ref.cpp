#include "world/api/world_ref.hpp"

#include "world/bridge/bridge_core.hpp"
#include "world/capture/capture.hpp"

namespace stele {

using namespace detail;

namespace {

/// A `WorldRef` is only made from a world that is not const.
World& writable(const WorldRef& ref) { return *const_cast<World*>(ref.world()); }

const TypeSet& schemas_of(ConstWorldRef ref) {
    return ref.world() != nullptr ? core_of(*ref.world()).types.schemas
                                  : BridgeCore::of(*ref.bridge()).types().schemas;
}

} // namespace

const Schema& ConstWorldRef::schema() const {
    return world_ != nullptr ? world_->schema() : bridge_->schema();
}

Snapshot ConstWorldRef::full_snapshot() const {
    return world_ != nullptr ? world_->full_snapshot() : bridge_->full_snapshot();
}

Result<Snapshot> ConstWorldRef::evolve(const Snapshot& snapshot, RestoreOptions options) const {
    return world_ != nullptr ? world_->evolve(snapshot, options)
                             : bridge_->evolve(snapshot, options);
}

Snapshot WorldRef::snapshot() const {
    return world() != nullptr ? writable(*this).snapshot() : bridge()->snapshot();
}

Result<void> WorldRef::restore(const Snapshot& snapshot, RestoreOptions options) const {
    return world() != nullptr ? writable(*this).restore(snapshot, options)
                              : bridge()->restore(snapshot, options);
}

Context detail::context_of(ConstWorldRef world) {
    return world.world() != nullptr ? core_of(*world.world()).options.context
                                    : world.bridge()->options().context;
}

JobSystem* detail::jobs_of(ConstWorldRef world) {
    return world.world() != nullptr ? core_of(*world.world()).options.jobs : nullptr;
}

const Schema& detail::described_schema(ConstWorldRef world) { return *schemas_of(world).described; }

Result<Snapshot> detail::snapshot_to_save(ConstWorldRef world) {
    return world.world() != nullptr ? checked_capture(core_of(*world.world()), CaptureMode::saving)
                                    : BridgeCore::snapshot_to_save(*world.bridge());
}

Result<Snapshot> detail::borrowed_snapshot(ConstWorldRef world) {
    return world.world() != nullptr ? borrowed_capture(core_of(*world.world()))
                                    : snapshot_to_save(world);
}

Result<Snapshot> detail::evolve_tick(ConstWorldRef world, const Snapshot& snapshot,
                                     std::vector<RecordedInput>& inputs) {
    std::optional<ModeLock> mode_lock;
    if (world.world() != nullptr) {
        mode_lock.emplace(core_of(*world.world()).commands.lock, LockMode::adapting,
                          "evolve a snapshot");
    }
    // Nothing is restored from the result, so the types that a restore would refuse can stay in it.
    const TypeSet& types = schemas_of(world);
    const Unknown unknown =
        SchemaAccess::accepts_drops(*types.own, "") ? Unknown::refuse : Unknown::carry;
    STELE_LET(const Evolved evolved, evolve_under(snapshot, {.types = types.own_only(),
                                                             .present = &types,
                                                             .context = context_of(world),
                                                             .unknown = unknown,
                                                             .inputs = &inputs}));
    return evolved.snapshot;
}

} // namespace stele
