#include "world/spawner.hpp"

#include "world/core.hpp"
#include "world/local_handles.hpp"

namespace stele::detail {
namespace {

/// Calls `visit(part, target)` for the pairs of `count` entities.
template <class Visit>
void each_target(std::span<const Part> parts, std::size_t count, const Visit& visit) {
    for (const Part& part : parts) {
        if (part.target == nullptr) continue;
        for (std::size_t i = 0; i < distinct_objects(part, count); ++i) {
            visit(part, target_of(part, i));
        }
    }
}

} // namespace

bool Spawner::has_room(std::size_t count, Ids ids) const {
    if (ids == Ids::local) return count <= core_.local_slots.available();
    return count <= core_.options.max_entities - core_.size && count <= core_.slots.available();
}

void Spawner::admit(std::span<const Part> parts, std::size_t count, Ids ids) const {
    if (ids == Ids::saved && !core_.had_locals) return;
    for (const Part& part : parts) {
        const LiveType& type = live(*part.type);
        if (type.transient()) continue;
        if (ids == Ids::local) {
            misuse(cat("a local entity cannot have ", type.name(), ", which is not transient"));
        }
        for (std::size_t i = 0; i < distinct_objects(part, count); ++i) {
            require_no_local(type, {}, part.target == nullptr ? Entity() : target_of(part, i),
                             object_at(part, i));
        }
    }
}

bool Spawner::spawn(std::span<Entity> spawned, std::span<const Part> parts, Ids ids) {
    admit(parts, spawned.size(), ids);
    if (core_.locked()) {
        core_.require_open("spawn");
        if (!has_room(spawned.size(), ids)) return false;
        for (std::size_t i = 0; i < spawned.size(); ++i) {
            spawned[i] = reserve(core_.queue, {parts, ids, i});
        }
        return true;
    }
    if (unborn_ != 0) {
        hatch_targets(parts, spawned.size());
        core_.finish();
    }
    if (!has_room(spawned.size(), ids)) return false;
    spawn_now(spawned, parts, ids);
    core_.finish();
    return true;
}

void Spawner::require_unpinned(std::span<const Part> parts, std::size_t count) const {
    if (core_.pins.empty()) return;
    each_target(parts, count, [&](const Part& part, Entity target) {
        core_.pins.require_addable(relation_of(*part.type), {}, target);
    });
}

void Spawner::spawn_now(std::span<Entity> spawned, std::span<const Part> parts, Ids ids) {
    require_unpinned(parts, spawned.size());
    bool alike = true;
    if (spawned.size() > 1) {
        each_target(parts, spawned.size(),
                    [&](const Part&, Entity target) { alike = alike && core_.alive(target); });
    }
    for (std::size_t i = 0; i < spawned.size(); ++i) {
        spawned[i] = take_slot(ids);
        if (!alike) place(spawned.subspan(i, 1), parts, i);
    }
    if (alike && !spawned.empty()) place(spawned, parts, 0);
}

Entity Spawner::take_slot(Ids ids) {
    if (ids == Ids::saved) {
        ++core_.size;
        return core_.slots.take();
    }
    core_.had_locals = true;
    ++core_.local_size;
    return core_.local_slots.take();
}

bool Spawner::links(const Part& part, std::size_t index, Entity source) const {
    const Entity target = target_of(part, index);
    return target != source && core_.alive(target);
}

void Spawner::place(std::span<const Entity> entities, std::span<const Part> parts,
                    std::size_t first) {
    for (Aspect* aspect : core_.aspects) {
        if (aspect == core_.main && entities[0].is_local()) {
            for (const Entity entity : entities) aspect->location(entity).table = local_table;
            continue;
        }
        LiveTable* table = &aspect->root();
        for (const Part& part : parts) {
            if (part.type->aspect == aspect && part.type->columns[table->id] == nullptr &&
                (part.target == nullptr || links(part, first, entities[0]))) {
                table = &aspect->toggled(*table, live(*part.type));
            }
        }
        if (table->id == nowhere) continue;
        const std::size_t row = aspect->append(entities, *table);
        for (const Part& part : parts) {
            if (part.type->aspect != aspect || part.target != nullptr) continue;
            construct_from(part, first, live(*part.type).object(table->id, row), entities.size());
        }
    }
    const auto is_link = [](const Part& part) { return part.target != nullptr; };
    if (core_.observers.empty() && std::ranges::none_of(parts, is_link)) return;
    for (std::size_t i = 0; i < entities.size(); ++i) {
        for (const Part& part : parts) {
            if (!is_link(part)) core_.observers.post_addition(live(*part.type), entities[i]);
        }
        for (const Part& part : parts) {
            if (!is_link(part) || !links(part, first + i, entities[i])) continue;
            LiveRelation& relation = relation_of(*part.type);
            const Entity target = target_of(part, first + i);
            if (!relation.has(entities[i], target)) {
                relation.add(entities[i], target, object_at(part, first + i));
            }
        }
    }
}

Entity Spawner::reserve(Queue& queue, const Birth& birth) {
    Birth given = birth;
    const Entity entity = take_slot(birth.ids);
    Birth& kept = queue.push({Command::Op::spawn, nullptr, entity, {}, &given}).birth();
    for (const Part& part : kept.parts) {
        if (part.target == nullptr) {
            ++part.type->staged;
        } else if (!core_.alive(*part.target)) {
            // So every target is older than its source, and hatching cannot go round in circles.
            *const_cast<Entity*>(part.target) = {};
        }
    }
    core_.main_aspect().location(entity) = {entity.generation(), unborn_table,
                                            static_cast<std::uint32_t>(births_.size())};
    births_.push_back({entity, &kept});
    ++unborn_;
    return entity;
}

Birth* Spawner::birth_of(Entity entity) const {
    const Location location = core_.main->find(entity);
    return location.table == unborn_table ? births_[location.row].birth : nullptr;
}

Entity Spawner::any_unborn() const {
    const auto found =
        std::ranges::find_if(births_, [](const Waiting& one) { return one.birth != nullptr; });
    return found == births_.end() ? Entity() : found->entity;
}

void Spawner::moved(const Command& command) {
    births_[core_.main->find(command.entity).row].birth = &command.birth();
}

Birth& Spawner::end_wait(Entity entity) {
    Birth& birth = *std::exchange(births_[core_.main->find(entity).row].birth, nullptr);
    birth.over = true;
    for (const Part& part : birth.parts) part.type->staged -= part.target == nullptr ? 1 : 0;
    --unborn_;
    while (!births_.empty() && births_.back().birth == nullptr) births_.pop_back();
    return birth;
}

void Spawner::abandon(Entity entity) {
    end_wait(entity);
    core_.free_slot(entity);
}

void Spawner::bear(Entity entity) {
    if (!core_.pins.empty() &&
        !core_.guard([&] { require_unpinned(birth_of(entity)->parts, 1); })) {
        return abandon(entity);
    }
    place({&entity, 1}, end_wait(entity).parts, 0);
}

void Spawner::hatch_targets(std::span<const Part> parts, std::size_t count) {
    each_target(parts, count, [&](const Part&, Entity target) { hatch(target); });
}

void Spawner::hatch_with_targets(Entity entity) {
    std::vector<Entity> sources;
    while (const Birth* birth = birth_of(entity)) {
        Entity unborn;
        each_target(birth->parts, 1, [&](const Part&, Entity target) {
            if (!unborn && birth_of(target) != nullptr) unborn = target;
        });
        if (unborn) {
            sources.push_back(std::exchange(entity, unborn));
            continue;
        }
        bear(entity);
        if (sources.empty()) return;
        entity = sources.back();
        sources.pop_back();
    }
}

void Spawner::run(const Command& command) {
    const Birth& birth = command.birth();
    if (command.entity) {
        if (!birth.over) hatch(command.entity);
    } else if (has_room(1, birth.ids)) {
        hatch_targets(birth.parts, 1);
        Entity spawned;
        spawn_now({&spawned, 1}, birth.parts, birth.ids);
    }
}

void* staged_object(const TypeData& type, Entity entity) {
    const Birth* birth = live(type).core.spawner.birth_of(entity);
    if (birth == nullptr) return nullptr;
    const auto found = std::ranges::find(birth->parts, &type, &Part::type);
    return found == birth->parts.end() ? nullptr : found->object;
}

} // namespace stele::detail
