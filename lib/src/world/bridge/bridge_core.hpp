// What a `Bridge` keeps between calls, and the steps of its snapshots and restores.
#pragma once

#include "snapshot/index/origins.hpp"
#include "snapshot/validate/validator.hpp"
#include "transform/migrate/evolve.hpp"
#include "world/bridge/bridged_types.hpp"
#include "world/bridge/free_slot_column.hpp"

#include <list>

namespace stele::detail {

class BridgeCore {
  public:
    BridgeCore(Schema schema, BridgeOptions options)
        : schema_(std::move(schema)), options_(options) {}

    /// A `UsageError` if the bridge has been moved from.
    static BridgeCore& of(const Bridge& bridge);
    /// `Bridge::full_snapshot`, with an error in place of its `UsageError`.
    static Result<Snapshot> snapshot_to_save(Bridge& bridge);

    /// They are worked out again after each change to the schema.
    BridgedTypes& types();

  private:
    friend class stele::Bridge;
    enum class Doing : std::uint8_t { nothing, capturing, reading, committing };
    class Busy;

    /// Calls `Bridge::write`. The result has yet to be validated.
    Result<Snapshot> capture(Bridge& bridge);
    Result<Snapshot> checked_capture(Bridge& bridge);
    Result<Evolved> evolve(const Snapshot& snapshot, Unknown unknown);
    /// Calls `Bridge::read`, and then `Bridge::commit` unless something failed.
    Result<void> put_in_place(Bridge& bridge, const State& wanted, bool keep_transient,
                              bool repeat);
    Result<void> restore(Bridge& bridge, const Snapshot& snapshot, const RestoreOptions& options);

    Schema schema_;
    BridgeOptions options_;
    std::optional<BridgedTypes> types_;
    FreeSlotColumn free_slots_;
    Validator validator_;
    OriginsRef origins_;
    /// Whether an entity that `origins_` lacks is new.
    bool origins_complete_ = true;
    Doing doing_ = Doing::nothing;
    bool again_ = false;
    std::list<std::function<void()>> hooks_;
};

} // namespace stele::detail
