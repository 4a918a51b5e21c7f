// The look-ups that a snapshot does not store, because they follow from its pages. Each part is
// built when it is first needed, and any thread may ask.
#pragma once

#include "snapshot/index/handles.hpp"
#include "snapshot/index/pairs_by_target.hpp"
#include "snapshot/index/slot_index.hpp"

#include <unordered_map>

namespace stele::detail {

class SnapshotIndex {
  public:
    explicit SnapshotIndex(const State& state) : slots(state), state_(state) {}

    const SlotIndex slots;

    [[nodiscard]] Cell cell(const Column& column, const Type& type, std::size_t row) const;
    /// Nothing when the entity lacks the component. A tag's cell points nowhere.
    [[nodiscard]] std::optional<Cell> find(Entity entity, const Declaration& component) const;
    /// The rows of a source's pairs.
    [[nodiscard]] std::vector<Cell> pairs(const Declaration& relation, Entity source) const;
    [[nodiscard]] std::vector<Entity> sources(const Declaration& relation, Entity target) const;

  private:
    friend const Generations& past_dead_handles(const Snapshot& snapshot);

    struct Sources {
        unsigned scans = 0;
        std::optional<PairsByTarget> all{};
    };
    const std::vector<Cell>& cells(const Range& range, const Type& type) const;

    const State& state_;
    mutable std::mutex mutex_;
    mutable std::unordered_map<const Range*, std::vector<Cell>> cells_;
    mutable std::unordered_map<const Section*, Sources> sources_;
    mutable std::once_flag handles_read_;
    mutable Generations past_dead_handles_;
};

const SnapshotIndex& index_of(const Snapshot& snapshot);

/// For each slot, the generation after the last dead one that a value, pair or event mentions.
const Generations& past_dead_handles(const Snapshot& snapshot);

inline std::uint32_t past_dead_handles(const Snapshot& snapshot, std::uint32_t slot) {
    return generation_of(past_dead_handles(snapshot), slot);
}

/// What `free_slots` would be if all that is known of the dead were the handles that values and
/// pairs still hold: each such slot is just past the last generation mentioned.
std::vector<Entity> implied_free_slots(const Snapshot& snapshot);

} // namespace stele::detail
