// What the world's queue may take away.
//
// Under a lock, overwriting what is there is immediate. But after a queued removal of the same
// thing, that would run the two in the wrong order, so then the overwrite is queued too.
#pragma once

#include "world/queue.hpp"

#include <set>

namespace stele::detail {

class Threats {
  public:
    /// Of a command that has joined the queue.
    void note(const Command& command);
    /// A batch may do anything to a type. With an entity, it is about to lose that component.
    void note_all(LiveType& type, Entity entity = {});
    [[nodiscard]] bool empty() const { return flagged_.empty(); }
    /// Whether the queue has threatened what this `add` or `set` is about since it was last empty.
    bool against(const Command& put, const Queue& queue);
    void clear();

  private:
    /// Null stands for any entity.
    using Key = std::tuple<const LiveType*, Entity, Entity>;
    void flag(LiveType& type);

    std::vector<LiveType*> flagged_;
    /// Filled only when a flagged type is asked about, which most ticks never do.
    std::set<Key> keys_;
    std::size_t indexed_ = 0;
};

} // namespace stele::detail
