// From a world to a snapshot, and back.
#pragma once

#include "transform/migrate/evolve.hpp"
#include "world/core/core.hpp"

namespace stele::detail {

/// It does not look for local handles. It fails on a value that cannot be saved, such as an object
/// of a class that is not listed, or one that nests too deep.
Result<Snapshot> capture(Core& core, CaptureMode mode);
Result<Snapshot> checked_capture(Core& core, CaptureMode mode);
/// For a save, without copying the columns that are already their pages. Neither the result nor any
/// part of it may outlast the next change to the world.
Result<Snapshot> borrowed_capture(Core& core);

class Handover;

/// Under the types that the game declares in `own`, which become the world's. If they are not its
/// present ones, there must be a `handover`.
Result<void> restore_world(Core& core, const Snapshot& snapshot, const TypeSet& own,
                           RestoreOptions how, Handover* handover = nullptr);

/// For the one snapshot or restore that is about to age the marks.
Expired expired_references(Core& core);
/// Looks through all saved values or, if `trusting`, those that a tracking capture would read.
Result<void> check_no_locals(Core& core, bool trusting);
/// Of two captures of one moment, by the marks and by comparing every page. If they differ, the
/// error names the first type and entity that was written without a mark.
Result<void> find_stale_write(const Snapshot& tracked, const Snapshot& compared);
/// A `UsageError` after such a write. The next capture will have that write.
void require_no_stale_write(Core& core, const Snapshot& tracked);

// The world's part in evolving a snapshot: it alone knows the defaults of C++ types.

struct EvolveOptions {
    /// What the result declares.
    const TypeSet& types;
    /// Those of the world that is to carry what it can. Null if nothing is carried unasked.
    const TypeSet* present = nullptr;
    Context context;
    // As in `Evolution`.
    Unknown unknown = Unknown::refuse;
    bool part = false;
    std::vector<RecordedInput>* inputs = nullptr;
};
Result<Evolved> evolve_under(const Snapshot& snapshot, const EvolveOptions& how);
/// Under the types that the game declares in `types`. There must be a `ModeLock`.
Result<Evolved> evolve_world(const Core& core, const Snapshot& snapshot, const TypeSet& types,
                             Unknown unknown);
/// For an import, under the types that are carried too unless they are to be dropped.
Result<Evolved> evolve_part(const Core& core, const Snapshot& part, Unknown unknown);

// What a restore does to the data that snapshots do not hold.

/// Empties the transient aspects and their readers, and ends every local entity.
void drop_transient(Core& core);
/// Takes saved entities that are about to vanish out of the transient aspects, with every pair that
/// points at them and the local entities that cascade from them.
void evict_transient(Core& core, std::vector<Entity> gone);
/// Afterwards: drops the pairs under `Cleanup::ignore` whose dead target lives again, or may yet.
void drop_pairs_to_revived(Core& core);

/// Each with its table, which is null for a resource.
using ColumnRewrites = std::vector<std::pair<const LiveColumn::Rewrite*, const LiveTable*>>;
/// What an entity's new object takes from its old one.
struct KeptFields {
    bool transient = false;
    /// The pointers to const that point to the wanted value already.
    bool pointers = false;
    Context context;

    [[nodiscard]] bool any_in(const Plan& plan) const {
        return (transient && plan.transient) || (pointers && plan.immutable);
    }
};
/// Exchanges those fields between two objects.
void swap_kept(const Plan& plan, void* a, void* b, KeptFields kept);
/// Carries those fields of rewritten rows across `write`. Each old object is set aside, and then
/// hands them to its entity's new one.
void keep_fields(const ColumnRewrites& columns, const KeptFields& kept, FunctionRef<void()> write);

} // namespace stele::detail
