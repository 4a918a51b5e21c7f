// The handles that a snapshot holds to entities that may be dead.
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

inline std::uint32_t generation_after(Entity entity) {
    return entity.generation() == Entity::retired ? Entity::retired : entity.generation() + 1;
}

inline void raise_past(Generations& slots, Entity dead) {
    std::uint32_t& generation = slots[dead.index()];
    generation = std::max(generation, generation_after(dead));
}

/// Whether the values or pairs of a type can name a dead entity.
bool can_hold_dead_handles(const Declaration& type);

/// Every handle that such a type has, unless it is null or local.
void each_handle(const Snapshot& snapshot, FunctionRef<void(Entity)> visit);

} // namespace stele::detail
