// What a restore does to the data that snapshots do not hold.
#pragma once

#include "world/core.hpp"

#include <unordered_map>

namespace stele::detail {

/// Empties the transient aspects and their readers, and ends every local entity.
void drop_transient(Core& core);
/// Takes saved entities that are about to vanish out of the transient aspects, with every pair that
/// points at them and the local entities that cascade from them.
void evict_transient(Core& core, std::vector<Entity> gone);
/// Afterwards: drops the pairs under `Cleanup::ignore` whose dead target lives again, or may yet.
void drop_untimely_pairs(Core& core);

/// Carries the transient fields of rewritten rows across a restore. Each old object is set aside,
/// has its entity's saved fields loaded over it, and goes to that entity's new row.
class KeptFields {
  public:
    /// `table` is null for a resource. Call this for all columns before any is rewritten.
    void set_aside(const LiveColumn::Rewrite& rewrite, const LiveTable* table);
    void put_back(const LiveColumn::Rewrite& rewrite, const LiveTable* table, Loader& loader);

  private:
    std::vector<Objects> memory_;
    std::map<const ObjectType*, std::unordered_map<Entity, std::byte*>> objects_;
};

} // namespace stele::detail
