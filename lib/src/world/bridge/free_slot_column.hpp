// The section of free slots, which goes by index, from a game's free list, which has any order.
#pragma once

#include "snapshot/index/stored.hpp"

namespace stele::detail {

/// A free list changes at its end, so only the ranges of the slots after its first difference from
/// the last list are written again.
class FreeSlotColumn {
  public:
    /// Null if every generation is 0.
    SectionRef capture(Entities list);

  private:
    ShapeRef shape_ = make_shape(SectionKind::free_slots, {});
    Entities list_;
    SectionRef section_;
};

} // namespace stele::detail
