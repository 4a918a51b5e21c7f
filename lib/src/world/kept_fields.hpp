#pragma once

#include "world/aspect.hpp"

#include <unordered_map>

namespace stele::detail {

/// Carries the transient fields of rewritten rows across a restore. Each old object is set aside,
/// and then hands those fields to its entity's new one.
class KeptFields {
  public:
    /// `table` is null for a resource. Call this for all columns before any is rewritten.
    void set_aside(const LiveColumn::Rewrite& rewrite, const LiveTable* table);
    void put_back(const LiveColumn::Rewrite& rewrite, const LiveTable* table);

  private:
    std::vector<Objects> memory_;
    std::map<const ObjectType*, std::unordered_map<Entity, std::byte*>> objects_;
};

} // namespace stele::detail
