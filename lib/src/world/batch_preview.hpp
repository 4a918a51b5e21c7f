// The values that a queued batch gives, from the call until its turn.
#pragma once

#include "world/live_type.hpp"

#include <stele/batch.hpp>

#include <deque>

namespace stele {

/// Each entity that is foreseen to get a value has an object of its own here. The game can edit
/// that before the batch has run, and the batch then gives the edited one.
class Batch::Preview {
  public:
    /// Tells `PendingWrites` what the batch, which is the queue's last command, will do.
    void show(const Batch& batch);
    /// The object for one of the batch's additions. Null for an entity that was not foreseen.
    [[nodiscard]] std::byte* value(std::size_t addition, Entity entity) const;

  private:
    struct Values {
        /// `sorted` entities each get a copy of the part.
        Values(const detail::KeptPart& kept, std::vector<Entity> sorted);
        Values(const Values&) = delete;
        Values& operator=(const Values&) = delete;
        ~Values();

        [[nodiscard]] std::byte* object(std::size_t index) const {
            return memory.get() + index * type.size();
        }

        const detail::ObjectType& type;
        std::vector<Entity> entities;
        detail::AlignedBytes memory;
    };

    /// By addition; none if the batch is foreseen to fail.
    std::deque<Values> values_;
};

} // namespace stele
