#include "snapshot/edit/slot_edits.hpp"

namespace stele::detail {

Entity SlotEdits::entity_in(std::uint32_t slot) const {
    const Slot own = slots_.get(slot);
    if (!own.touched) return index_of(base_).slots.entity_in(slot);
    return own.used ? Entity(slot, own.generation) : Entity();
}

std::uint32_t SlotEdits::generation(std::uint32_t slot) const {
    const Slot own = slots_.get(slot);
    return own.touched ? own.generation : index_of(base_).slots.generation(slot);
}

Entities SlotEdits::living() const {
    Entities all = base_.entities();
    std::erase_if(all, [&](Entity entity) { return is_touched(entity.index()); });
    for (const std::uint32_t slot : touched_) {
        if (const Entity entity = entity_in(slot)) all.push_back(entity);
    }
    std::ranges::sort(all);
    return all;
}

void SlotEdits::put(Entity id, bool used) {
    if (!is_touched(id.index())) touched_.push_back(id.index());
    slots_[id.index()] = {id.generation(), used, true};
    size_ += used ? 1 : 0;
}

Result<void> SlotEdits::spawn(Entity entity) {
    if (!can_be_saved(entity)) return invalid(entity, " cannot be the id of a saved entity");
    if (const Entity other = entity_in(entity.index())) {
        return invalid("duplicate id ", entity,
                       other == entity ? "" : cat(": it has the same index as ", other));
    }
    put(entity, true);
    return {};
}

Entity SlotEdits::spawn() {
    for (;;) {
        const std::uint32_t slot =
            released_.empty() ? first_free_++ : released_.extract(released_.begin()).value();
        if (entity_in(slot) || generation(slot) == Entity::retired) continue;
        put({slot, generation(slot)}, true);
        return entity_in(slot);
    }
}

void SlotEdits::despawn(Entity entity) {
    if (!is_touched(entity.index())) despawned_.push_back(entity);
    if (entity.index() < first_free_) released_.insert(entity.index());
    put({entity.index(), generation_after(entity)}, false);
    --size_;
}

void SlotEdits::set_free(Entity next) {
    if (!entity_in(next.index())) put(next, false);
}

} // namespace stele::detail
