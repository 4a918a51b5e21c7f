#pragma once

#include <stele/snapshot.hpp>

#include <algorithm>

namespace stele::detail {

/// The relations that point at each entity, so that a walk of the world need not ask every
/// relation.
class Incoming {
  public:
    struct Entry {
        Entity target;
        const Declaration* relation;
    };

    explicit Incoming(const Snapshot& snapshot) {
        for (const Declaration* relation : snapshot.schema().declarations(Role::relation)) {
            for (const Entity target : snapshot.all_targets(relation->name)) {
                entries_.push_back({target, relation});
            }
        }
        std::ranges::stable_sort(entries_, {}, &Entry::target);
    }

    /// In the order of the relations' names.
    [[nodiscard]] auto of(Entity target) const {
        return std::ranges::equal_range(entries_, target, {}, &Entry::target);
    }

  private:
    std::vector<Entry> entries_;
};

} // namespace stele::detail
