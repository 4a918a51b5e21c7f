// What the commonest commands do. They are inline so that a call which can run at once goes
// straight to the work. Each refuses, with false, before it changes anything.
#pragma once

#include "world/core.hpp"

namespace stele::detail {

/// The entity has one.
void overwrite_component(const LiveType& type, Entity entity, void* object);

STELE_DETAIL_INLINE bool put_component(LiveType& type, Entity entity, void* object,
                                       bool overwrite) {
    const Location old = type.aspect->find(entity);
    if (type.columns[old.table] != nullptr ||
        (type.pending != 0 && type.core.spawner.staged_object(type, entity) != nullptr)) {
        if (overwrite) overwrite_component(type, entity, object);
        return overwrite;
    }
    if (old.table == nowhere && !type.core.alive(entity)) return false;
    const Location now = aspect_of(type).toggle(entity, old, type);
    type.objects.move_one(type.object(now.table, now.row), object);
    type.core.observers.post_addition(type, entity);
    return true;
}

STELE_DETAIL_INLINE bool remove_component(LiveType& type, Entity entity) {
    const Location old = type.aspect->find(entity);
    if (type.columns[old.table] == nullptr) return false;
    if (Core& core = type.core; core.observers.watch(Hook::remove, type)) {
        const Leaving leaving(type, {&entity, 1});
        core.observers.tell_removal(type, entity);
    }
    aspect_of(type).toggle(entity, old, type);
    return true;
}

STELE_DETAIL_INLINE bool put_pair(LiveRelation& relation, const PairRequest& request,
                                  const void* payload) {
    const auto [source, target, overwrite, placement] = request;
    relation.expect(target);
    if (!relation.may_link(source, target)) return false;
    if (const FoundPair pair = relation.find(source.index(), target); pair.link != nullptr) {
        if (overwrite) relation.overwrite(source, target, pair, payload);
        return overwrite;
    }
    relation.add(source, target, payload);
    if (placement != nullptr) relation.move(source, target, *placement);
    return true;
}

STELE_DETAIL_INLINE bool remove_pair(LiveRelation& relation, Entity source, Entity target) {
    relation.expect(target);
    const FoundPair pair = relation.find(source, target);
    if (pair.link == nullptr) return false;
    relation.remove(source, target, pair, Happening::removed);
    return true;
}

} // namespace stele::detail
