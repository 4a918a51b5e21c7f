// What the world's queue may change.
//
// Under a lock, overwriting what is there is immediate. But after a queued removal or overwrite of
// the same thing, that would run the two in the wrong order, so then it is queued too.
#pragma once

#include "world/queue.hpp"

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
    /// Keeps the memory.
    void clear();

  private:
    /// Null stands for any entity.
    struct Key {
        const LiveType* type = nullptr;
        Entity entity;
        Entity target;
        friend bool operator==(const Key&, const Key&) = default;
    };
    void flag(LiveType& type);
    void insert(const Key& key);
    /// Where the key is, or would go.
    [[nodiscard]] std::size_t place_of(const Key& key) const;

    std::vector<LiveType*> flagged_;
    /// Open addressing. Commands are entered only when a flagged type is asked about.
    std::vector<Key> keys_ = std::vector<Key>(16);
    std::vector<std::size_t> taken_;
    std::size_t indexed_ = 0;
};

} // namespace stele::detail
