#pragma once

#include <stele/detail/function_ref.hpp>
#include <stele/snapshot.hpp>

#include <algorithm>

namespace stele::detail {

/// By the index of a slot. One that is not there has 0.
using Generations = std::map<std::uint32_t, std::uint32_t>;

inline std::uint32_t generation_of(const Generations& slots, std::uint32_t index) {
    const auto found = slots.find(index);
    return found == slots.end() ? 0 : found->second;
}

inline void raise_slot(Generations& slots, std::uint32_t index, std::uint32_t least) {
    slots[index] = std::max(slots[index], least);
}

inline std::uint32_t generation_after(Entity entity) {
    return entity.generation() == Entity::retired ? Entity::retired : entity.generation() + 1;
}

inline Generations free_generations(const Snapshot& snapshot) {
    Generations slots;
    for (const Entity next : snapshot.free_slots()) {
        slots.emplace_hint(slots.end(), next.index(), next.generation());
    }
    return slots;
}

/// Every handle in a value, a pair or an event that is neither null nor local.
void each_handle(const Snapshot& snapshot, FunctionRef<void(Entity)> visit);

/// For each slot, the generation after the last dead one that a value, pair or event mentions.
Generations past_dead_handles(const Snapshot& snapshot, bool free_slots_only = false);

/// What `free_slots` would be if all that is known of the dead were the handles that values and
/// pairs still hold: each such slot is just past the last generation mentioned.
std::vector<Entity> implied_free_slots(const Snapshot& snapshot);

} // namespace stele::detail
