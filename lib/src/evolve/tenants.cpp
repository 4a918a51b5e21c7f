#include "evolve/tenants.hpp"

namespace stele::detail {

Tenants::Tenants(const Snapshot& snapshot) {
    for (const SectionRef& section : state_of(snapshot).sections) {
        const bool used = section->shape->is_main_table();
        if (!used && section->shape->kind != SectionKind::free_slots) continue;
        for (const Entity id : heads_of<Entity>(section->columns[0])) {
            slots_[id.index()] = {id.generation(), used};
        }
    }
}

bool Tenants::alive(Entity entity) const { return slots_.get(entity.index()).holds(entity); }

std::vector<Entity> Tenants::living() const {
    std::vector<Entity> found;
    slots_.each_index([&](std::uint32_t index) {
        if (const Slot slot = slots_.get(index); slot.used) {
            found.emplace_back(index, slot.generation);
        }
    });
    return found;
}

Entity Tenants::spawn() {
    if (!released_.empty()) {
        const std::uint32_t index = released_.extract(released_.begin()).value();
        slots_[index].used = true;
        return {index, slots_[index].generation};
    }
    while (slots_[first_free_].used || slots_[first_free_].generation == Entity::retired) {
        ++first_free_;
    }
    slots_[first_free_].used = true;
    return {first_free_, slots_[first_free_].generation};
}

void Tenants::release(Entity entity) {
    slots_[entity.index()] = {entity.generation() + 1, false};
    if (entity.index() < first_free_ && entity.generation() + 1 != Entity::retired) {
        released_.insert(entity.index());
    }
}

void Tenants::fill(Draft& draft) const {
    draft.implies_free_slots = false;
    slots_.each_index([&](std::uint32_t index) {
        const Slot slot = slots_.get(index);
        if (slot.used) {
            draft.enrol({index, slot.generation});
        } else if (slot.generation != 0) {
            draft.free_slots.emplace_hint(draft.free_slots.end(), index,
                                          Entity(index, slot.generation));
        }
    });
}

} // namespace stele::detail
