// Every spawn first reserves its entity, and then bears it: at once, or when its turn comes.
#include "model/naive.hpp"

#include <algorithm>

namespace model {
namespace {

/// What the entity at `index` gets. A template's overrides come before its own parts.
std::vector<Part> parts_at(const Spawn& request, std::size_t index) {
    if (!request.own_armor) return request.parts;
    std::vector<Part> parts{{armor, {*request.own_armor + static_cast<int>(index)}}};
    if (request.form == Spawn::Form::many_from_template) {
        parts.push_back({needs, {}, request.needed[index % 2]});
    }
    for (const Part& part : request.parts) {
        if (part.type != armor) parts.push_back(part);
    }
    return parts;
}

} // namespace

bool Naive::has_room(std::size_t count, bool local) const {
    return local || size() + count <= setup_.max_entities;
}

std::vector<Part> Naive::without_dead(std::vector<Part> parts) const {
    std::erase_if(
        parts, [&](const Part& part) { return info[part.type].relation && !alive(part.target); });
    return parts;
}

bool Naive::orphaned(const std::vector<Part>& parts, bool local) const {
    return std::ranges::any_of(parts, [&](const Part& part) {
        return info[part.type].relation && !alive(part.target) &&
               (local || !info[part.type].transient()) &&
               setup_.options[part.type].on_target_despawn == stele::Cleanup::cascade;
    });
}

Entity Naive::reserve(const std::vector<Part>& parts, bool local) {

    const Entity entity = state_.take_slot(local);
    for (const Part& part : parts) {
        if (!info[part.type].relation) state_.records.at(entity).values[part.type] = part.datum;
    }
    unborn_[entity] = parts;
    return entity;
}

void Naive::bear(Entity entity, const Changes& edited_pairs) {
    std::vector<Part> parts = unborn_.extract(entity).mapped();
    for (const auto& [pair, own] : edited_pairs) {
        std::ranges::find(parts, pair.type, &Part::type)->datum = *own;
    }
    if (orphaned(parts, entity.is_local())) return state_.free_slot(entity);

    for (const Part& part : parts) {
        if (!info[part.type].relation) post(Hook::add, {part.type, entity});
    }
    for (const Part& part : parts) {
        if (!alive(part.target) || part.target == entity) continue;
        if (!postpone(waiting_for({part, Op::add, entity}))) link(entity, part);
    }
    for (const Aspect aspect : aspects) state_.seat(entity, aspect);
}

Entities Naive::spawn(const Spawn& request, Via via) {
    Entities spawned;
    if (!has_room(request.count, request.local)) return spawned;
    if (via == Via::buffer || locks_ != 0) {
        for (std::size_t i = 0; i < request.count; ++i) {
            const Entity entity = reserve(without_dead(parts_at(request, i)), request.local);
            Changes pairs;
            for (const Part& part : unborn_.at(entity)) {
                if (!part.target) continue;
                pairs.emplace_back(Command{part, Op::add, entity},
                                   std::make_shared<Datum>(part.datum));
            }
            (via == Via::buffer ? buffer_ : queue_)
                .push_back({.work = [this, entity, pairs] { bear(entity, pairs); },
                            .changes = pairs,
                            .spawned = entity});
            spawned.push_back(entity);
        }
        if (via == Via::world) catch_up();
        return spawned;
    }
    locked([&] {
        for (std::size_t i = 0; i < request.count; ++i) {
            bear(spawned.emplace_back(reserve(without_dead(parts_at(request, i)), request.local)));
        }
    });
    return spawned;
}

} // namespace model
