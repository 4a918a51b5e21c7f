#pragma once

#include "snapshot/index/slot_map.hpp"
#include "snapshot/pages/state.hpp"

namespace stele::detail {

/// The sources of a living target in their order, from one scan of a valid column of pairs.
std::vector<Entity> scan_for_sources(const Column& pairs, Entity target);

/// The same for many targets. One pass chains the pairs of each, and a list is put in order only
/// when it is asked for.
class PairsByTarget {
  public:
    /// `slots` is about how many the snapshot uses.
    PairsByTarget(const Column& pairs, std::size_t slots);

    [[nodiscard]] std::vector<Entity> sources(Entity target) const;

  private:
    // Pairs are numbered from 1, in the order of their column.
    struct Link {
        Entity source;
        /// As in `PairHead`.
        std::uint32_t previous = 0;
        /// The last pair before this one that has the same target.
        std::uint32_t earlier = 0;
    };
    /// By the slot of a target.
    SlotMap<std::uint32_t> last_;
    BigArray<Link> links_;
};

} // namespace stele::detail
