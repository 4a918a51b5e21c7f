#include "world/commands/despawner.hpp"

namespace stele::detail {

std::size_t Despawner::despawn(std::span<const Entity> entities) {
    victims_.clear();
    for (const Entity entity : entities) victims_.push_back({entity});
    if (types_.cascades) find_cascades();
    if (!observers_.empty()) {
        for (const Victim& victim : victims_) notify_observers(victim);
    }
    const bool prefetches = victims_.size() > 1 && LiveRelation::worth_prefetching(storage_.main);
    for (std::span<const Victim> rest = victims_; !rest.empty();) {
        const auto batch = rest.first(std::min(rest.size(), LiveRelation::prefetch_batch));
        if (prefetches) prefetch(batch);
        for (const Victim& victim : batch) erase(victim.entity);
        rest = rest.subspan(batch.size());
    }
    return static_cast<std::size_t>(std::ranges::count_if(victims_, [](const Victim& victim) {
        return victim.relation == nullptr || !victim.entity.is_local();
    }));
}

void Despawner::find_cascades() {
    for (const Victim& victim : victims_) found_[victim.entity.index()] = true;
    for (std::size_t done = 0; done != victims_.size(); ++done) {
        const Entity target = victims_[done].entity;
        types_.masks.each(types_.masks.of(target), [&](const LiveRelation& relation) {
            if (relation.options().on_target_despawn != Cleanup::cascade) return;
            relation.each_source(target, [&](Entity source, const FoundPair&) {
                if (relation.policy_for(source.is_local()) == Cleanup::cascade &&
                    !std::exchange(found_[source.index()], true)) {
                    victims_.push_back({source, &relation, target});
                }
            });
        });
    }
    for (const Victim& victim : victims_) found_[victim.entity.index()] = false;
}

void Despawner::notify_observers(const Victim& victim) {
    if (observers_.watch(Hook::despawn)) {
        dispatcher_.notify(Hook::despawn, {victim.relation, victim.entity, victim.target});
    }
    for (const Aspect* aspect : storage_.aspects) {
        for (const LiveType* type : aspect->table_of(victim.entity).types) {
            if (!type->is_relation()) dispatcher_.notify_removal(*type, victim.entity);
        }
    }
}

void Despawner::prefetch(std::span<const Victim> batch) {
    RelationMask::Bits mask = 0;
    for (std::size_t i = 0; i < batch.size(); ++i) {
        batch_[i] = batch[i].entity;
        mask |= types_.masks.of(batch_[i]);
    }
    types_.masks.each(mask, [&](const LiveRelation& relation) {
        relation.prefetch(std::span(batch_).first(batch.size()));
    });
}

void Despawner::erase(Entity victim) {
    const RelationMask::Bits mask = types_.masks.take(victim);
    types_.masks.each(mask, [&](LiveRelation& relation) {
        if (relation.size() != 0) relation.remove_entity(victim);
    });
    for (Aspect* aspect : storage_.aspects) aspect->remove(victim);
    storage_.free_slot(victim);
}

} // namespace stele::detail
