#include "world/despawner.hpp"

#include "world/core.hpp"

namespace stele::detail {

std::size_t Despawner::despawn(std::span<const Entity> entities) {
    victims_.clear();
    for (const Entity entity : entities) victims_.push_back({entity});
    if (!core_.cascading.empty()) find_cascades();
    if (!core_.pins.empty()) {
        for (const Victim& victim : victims_) core_.pins.require_despawnable(victim.entity);
    }
    if (!core_.observers.empty()) {
        for (const Victim& victim : victims_) tell_observers(victim);
    }
    for (const Victim& victim : victims_) take_out(victim.entity);
    if (victims_.size() > 1) {
        for (LiveRelation* relation : core_.relations) relation->sweep();
    }
    return static_cast<std::size_t>(std::ranges::count_if(victims_, [](const Victim& victim) {
        return victim.relation == nullptr || !victim.entity.is_local();
    }));
}

void Despawner::find_cascades() {
    for (const Victim& victim : victims_) found_[victim.entity.index()] = true;
    for (std::size_t done = 0; done != victims_.size(); ++done) {
        const Entity target = victims_[done].entity;
        for (const LiveRelation* relation : core_.cascading) {
            relation->each_source(target, [&](Entity source, const LiveRelation::Found&) {
                if (relation->policy_for(source.is_local()) == Cleanup::cascade &&
                    !std::exchange(found_[source.index()], true)) {
                    victims_.push_back({source, relation, target});
                }
            });
        }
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

void Despawner::take_out(Entity victim) {
    for (LiveRelation* relation : core_.relations) {
        if (relation->size() != 0) relation->forget(victim, victims_.size() > 1);
    }
    for (Aspect* aspect : core_.aspects) aspect->leave(victim);
    core_.free_slot(victim);
}

} // namespace stele::detail
