#pragma once

#include "snapshot/index/slot_map.hpp"
#include "snapshot/pages/state.hpp"

namespace stele::detail {

/// The reverse side of one relation. Building it is also how the validator learns that each list is
/// whole.
class SourceLists {
  public:
    /// Of all the pairs of some targets, in the order of their column.
    static Result<SourceLists> of(std::vector<PairHead> heads, const std::string& name);

    /// The target must be alive.
    [[nodiscard]] std::vector<Entity> sources(Entity target) const;

  private:
    // Pairs are numbered from 1.
    struct Link {
        Entity source;
        std::uint32_t next = 0;
    };
    SlotMap<std::uint32_t> first_;
    std::vector<Link> links_;
};

} // namespace stele::detail
