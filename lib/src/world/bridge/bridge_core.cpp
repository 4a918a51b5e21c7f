#include "world/bridge/bridge_core.hpp"

#include "base/attempt.hpp"
#include "world/bridge/column_capture.hpp"
#include "world/bridge/column_source.hpp"
#include "world/capture/capture.hpp"

#include <algorithm>

namespace stele {

using namespace detail;

/// Keeps the game's adapters and callbacks from starting a snapshot or restore inside another.
class BridgeCore::Busy : NonCopyable {
  public:
    Busy(BridgeCore& core, Doing doing, std::string_view wish) : core_(core) {
        require_idle(core, wish);
        core.doing_ = doing;
    }
    ~Busy() { core_.doing_ = Doing::nothing; }

    static void require_idle(const BridgeCore& core, std::string_view wish) {
        if (core.doing_ == Doing::nothing) return;
        misuse(cat("cannot ", wish, " during a ",
                   core.doing_ == Doing::capturing ? "snapshot" : "restore", " of the bridge"));
    }

  private:
    BridgeCore& core_;
};

BridgeCore& BridgeCore::of(const Bridge& bridge) {
    if (bridge.core_ == nullptr) misuse("the bridge has been moved from");
    return *bridge.core_;
}

BridgedTypes& BridgeCore::types() {
    return types_ ? *types_ : types_.emplace(schema_, options_.context);
}

Result<Snapshot> BridgeCore::capture(Bridge& bridge) {
    ColumnCapture capture(types(), free_slots_, options_);
    ColumnWriter out(capture);
    bridge.write(out);
    return capture.finish();
}

Result<Snapshot> BridgeCore::checked_capture(Bridge& bridge) {
    const Busy busy(*this, Doing::capturing, "take a snapshot");
    STELE_LET(Snapshot captured, capture(bridge));
    if (const Result<void> valid = validator_.check(captured); !valid) {
        return invalid("the game's state cannot be saved: ", valid.error().message());
    }
    return with_origins(std::move(captured), origins_);
}

Result<Snapshot> BridgeCore::snapshot_to_save(Bridge& bridge) {
    BridgeCore& core = of(bridge);
    STELE_LET(Snapshot captured, core.checked_capture(bridge));
    captured = settle_origins(captured, core.origins_complete_ ? Edited::in_game : Edited::unknown);
    core.origins_ = carried_origins(captured);
    core.origins_complete_ = true;
    return captured;
}

Result<Evolved> BridgeCore::evolve(const Snapshot& snapshot, Unknown unknown) {
    if (unknown == Unknown::carry) misuse("a bridge cannot carry types that it does not declare");
    const TypeSet& schemas = types().schemas;
    if (state_of(snapshot).schema == schemas.described) return Evolved{snapshot, {}};
    return evolve_under(snapshot,
                        {.types = schemas, .context = options_.context, .unknown = unknown});
}

Result<void> BridgeCore::put_in_place(Bridge& bridge, const State& wanted, bool keep_transient,
                                      bool repeat) {
    const auto compare = [&] { return capture(bridge); };
    ColumnSource source{types(), options_, wanted, keep_transient, repeat, compare};
    STELE_TRY(within_memory([&]() -> Result<void> {
        ColumnReader in(source);
        bridge.read(in);
        return source.error ? Result<void>(*source.error) : Result<void>();
    }));
    again_ = false;
    doing_ = Doing::committing;
    [&]() noexcept { bridge.commit(); }();
    doing_ = Doing::reading;
    return {};
}

Result<void> BridgeCore::restore(Bridge& bridge, const Snapshot& snapshot,
                                 const RestoreOptions& options) {
    // Each round undoes what callbacks did in the last. Two or three are usual, so this many mean
    // that the callbacks and the restore would go on for ever.
    constexpr unsigned most_rounds = 16;
    const Busy busy(*this, Doing::reading, "restore");
    STELE_LET(Evolved evolved, evolve(snapshot, options.unknown));
    const State& wanted = state_of(evolved.snapshot);
    STELE_TRY(put_in_place(bridge, wanted, options.keep_transient, false));
    for (unsigned round = 1; again_; ++round) {
        if (round == most_rounds) {
            misuse("the game's listeners keep undoing a restore; have them return at once while "
                   "the bridge is restoring()");
        }
        STELE_TRY(put_in_place(bridge, wanted, true, true));
    }
    types().start_from(wanted);
    origins_ = carried_origins(evolved.snapshot);
    origins_complete_ = has_all_origins(snapshot);
    if (options.report != nullptr) *options.report = std::move(evolved.report);
    return {};
}

Bridge::Bridge(Schema schema, BridgeOptions options)
    : core_(new BridgeCore(std::move(schema), options)) {}

void Bridge::DeleteCore::operator()(BridgeCore* core) const { delete core; }

const Schema& Bridge::schema() const { return *BridgeCore::of(*this).types().schemas.own; }
const BridgeOptions& Bridge::options() const { return BridgeCore::of(*this).options_; }

Schema& Bridge::edit_schema() {
    BridgeCore& core = BridgeCore::of(*this);
    BridgeCore::Busy::require_idle(core, "change the schema");
    core.types_.reset();
    return core.schema_;
}

void Bridge::declare(Declaration declaration, TypeKey key, const Storable& storable) {
    SchemaAccess::bind(edit_schema(), std::move(declaration), key, storable);
}

Snapshot Bridge::snapshot() { return or_misuse(BridgeCore::of(*this).checked_capture(*this)); }
Snapshot Bridge::full_snapshot() { return or_misuse(BridgeCore::snapshot_to_save(*this)); }

Result<void> Bridge::restore(const Snapshot& snapshot, RestoreOptions options) {
    BridgeCore& core = BridgeCore::of(*this);
    STELE_TRY(core.restore(*this, snapshot, options));
    // A hook may add another, which first runs after the next restore.
    std::for_each_n(core.hooks_.begin(), core.hooks_.size(), [](const auto& hook) { hook(); });
    return {};
}

Result<Snapshot> Bridge::evolve(const Snapshot& snapshot, RestoreOptions options) const {
    STELE_LET(Evolved evolved, BridgeCore::of(*this).evolve(snapshot, options.unknown));
    if (options.report != nullptr) *options.report = std::move(evolved.report);
    return evolved.snapshot;
}

void Bridge::on_restore(std::function<void()> hook) {
    BridgeCore::of(*this).hooks_.push_back(std::move(hook));
}

bool Bridge::restoring() const {
    return BridgeCore::of(*this).doing_ == BridgeCore::Doing::committing;
}

void Bridge::restore_again() { BridgeCore::of(*this).again_ = true; }

} // namespace stele
