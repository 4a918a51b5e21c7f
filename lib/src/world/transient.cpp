#include "world/transient.hpp"

namespace stele::detail {

void drop_transient(Core& core) {
    for (LiveRelation* relation : core.relations) {
        if (!relation->transient()) continue;
        relation->each_list(
            [&](Entity source) { relation->drop_pairs(source, Happening::removed); });
    }
    for (Aspect* aspect : core.aspects) {
        if (aspect->transient) aspect->clear();
    }
    const Locations& locals = core.main->locals;
    for (std::uint32_t i = 1; core.local_size != 0; ++i) {
        if (locals[i].table == nowhere) continue;
        core.free_slot({Entity::first_local_index + i, locals[i].generation});
    }
    for (LiveReader* reader : core.readers) {
        if (reader->transient()) reader->apply({});
    }
}

void evict_transient(Core& core, std::vector<Entity> gone) {
    for (std::size_t done = 0; done != gone.size(); ++done) {
        const Entity victim = gone[done];
        if (!core.alive(victim)) continue;
        for (LiveRelation* relation : core.relations) {
            if (!relation->transient()) continue;
            relation->drop_pairs(victim, Happening::source_despawned);
            while (const std::uint32_t first = relation->sources(victim).first) {
                const Entity source = relation->tenant(first);
                if (relation->policy_for(source.is_local()) == Cleanup::cascade) {
                    gone.push_back(source);
                }
                relation->remove(source, victim, Happening::target_despawned, true);
            }
        }
        for (Aspect* aspect : core.aspects) {
            if (aspect->transient) aspect->leave(victim);
        }
        if (victim.is_local()) core.free_slot(victim);
    }
    for (LiveRelation* relation : core.relations) relation->sweep();
}

void drop_untimely_pairs(Core& core) {
    const Locations& slots = core.main->locations;
    std::vector<Entity> untimely;
    for (LiveRelation* relation : core.relations) {
        if (!relation->transient() || relation->options().on_target_despawn != Cleanup::ignore) {
            continue;
        }
        relation->each_list([&](Entity source) {
            const PairList list = relation->pairs(source);
            untimely.clear();
            for (std::uint32_t i = 0; i < list.size; ++i) {
                const Entity target = list.targets[i];
                if (list.links[i].previous == PairHead::detached && !target.is_local() &&
                    target.generation() >= slots[target.index()].generation) {
                    untimely.push_back(target);
                }
            }
            for (const Entity target : untimely) {
                relation->remove(source, target, Happening::target_despawned, true);
            }
        });
        relation->sweep();
    }
}

} // namespace stele::detail
