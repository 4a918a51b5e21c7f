#include "world/despawner.hpp"

#include "world/core.hpp"

namespace stele::detail {

std::size_t Despawner::despawn(std::span<const Entity> entities) {
    victims_.clear();
    for (const Entity entity : entities) victims_.push_back({entity});
    if (core_.cascades) find_cascades();
    if (!core_.observers.empty()) {
        for (const Victim& victim : victims_) tell_observers(victim);
    }
    Involvement::Mask involved = 0;
    for (const Victim& victim : victims_) involved |= take_out(victim.entity);
    if (victims_.size() > 1) {
        core_.involvement.each(involved, [](LiveRelation& relation) { relation.sweep(); });
    }
    return static_cast<std::size_t>(std::ranges::count_if(victims_, [](const Victim& victim) {
        return victim.relation == nullptr || !victim.entity.is_local();
    }));
}

void Despawner::find_cascades() {
    for (const Victim& victim : victims_) found_[victim.entity.index()] = true;
    for (std::size_t done = 0; done != victims_.size(); ++done) {
        const Entity target = victims_[done].entity;
        core_.involvement.each(core_.involvement.of(target), [&](const LiveRelation& relation) {
            if (relation.options().on_target_despawn != Cleanup::cascade) return;
            relation.each_source(target, [&](Entity source, const LiveRelation::Found&) {
                if (relation.policy_for(source.is_local()) == Cleanup::cascade &&
                    !std::exchange(found_[source.index()], true)) {
                    victims_.push_back({source, &relation, target});
                }
            });
        });
    }
    for (const Victim& victim : victims_) found_[victim.entity.index()] = false;
}

void Despawner::tell_observers(const Victim& victim) {
    Observers& observers = core_.observers;
    if (observers.watch(Hook::despawn)) {
        observers.tell(Hook::despawn, {victim.relation, victim.entity, victim.target});
    }
    for (const Aspect* aspect : core_.aspects) {
        for (const LiveType* type : aspect->table_of(victim.entity).types) {
            if (!type->is_relation()) observers.tell_removal(*type, victim.entity);
        }
    }
}

Involvement::Mask Despawner::take_out(Entity victim) {
    const Involvement::Mask involved = core_.involvement.forget(victim);
    core_.involvement.each(involved, [&](LiveRelation& relation) {
        if (relation.size() != 0) relation.forget(victim, victims_.size() > 1);
    });
    for (Aspect* aspect : core_.aspects) aspect->leave(victim);
    core_.free_slot(victim);
    return involved;
}

} // namespace stele::detail
