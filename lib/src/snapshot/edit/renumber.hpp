#pragma once

#include "snapshot/index/stored.hpp"
#include "snapshot/pages/values.hpp"

#include <unordered_map>

namespace stele::detail {

using IdMap = std::unordered_map<Entity, Entity>;

inline Entity mapped(const IdMap& ids, Entity entity) {
    const auto found = ids.find(entity);
    return found == ids.end() ? entity : found->second;
}

/// Gives out the lowest slots that are free in several worlds, at generations that none has seen.
class FreshIds {
  public:
    explicit FreshIds(std::vector<Snapshot> worlds) : worlds_(std::move(worlds)) {}
    Entity take();

  private:
    std::vector<Snapshot> worlds_;
    std::uint32_t index_ = 0;
};

/// Gives a world other ids, also in every handle, pair and event. No two may end in one slot.
/// Lists whose order is only layout still ascend if they did. The world loses its origins.
Result<void> renumber(Snapshot& snapshot, IdMap ids);

/// What becomes of the entries of a map whose keys have become the same.
enum class SameKeys : std::uint8_t { keep_first, keep_all };

/// A value with each handle that is not null replaced by `map(handle)`, however deep it lies. An
/// entry of a map or set goes if a handle in its key becomes null, and a set keeps one of each.
Value remapped(const Type& type, Value value, FunctionRef<Entity(Entity)> map,
               SameKeys same_keys = SameKeys::keep_first);

} // namespace stele::detail
