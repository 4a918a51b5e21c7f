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
    return ids == Ids::local ? count <= core_.local_slots.available() : core_.has_room(count);
}

void Spawner::admit(std::span<const Part> parts, std::size_t count, Ids ids) const {
    for (const Part& part : parts) {
        const LiveType& type = live(*part.type);
        if (type.transient()) continue;
        if (ids == Ids::local) {
            misuse(cat("a local entity cannot have ", type.name(), ", which is not transient"));
        }
        if (part.target == nullptr && !type.holds_entities) continue;
        for (std::size_t i = 0; i < distinct_objects(part, count); ++i) {
            require_no_local(type, {}, part.target == nullptr ? Entity() : target_of(part, i),
                             object_at(part, i));
        }
    }
}

bool Spawner::spawn(std::span<Entity> spawned, std::span<const Part> parts, Ids ids) {
    if (core_.mode.load(std::memory_order_relaxed) == Mode::replacing) return false;
    admit(parts, spawned.size(), ids);
    if (core_.locked()) core_.require_open("spawn");
    if (!has_room(spawned.size(), ids)) return false;
    if (core_.locked()) {
        for (std::size_t i = 0; i < spawned.size(); ++i) {
            spawned[i] = reserve(core_.queue, {parts, ids, i});
        }
        core_.pending.catch_up();
    } else {
        core_.operate([&] {
            spawn_now(spawned, parts, ids);
            return spawned.size();
        });
    }
    return true;
}

void Spawner::spawn_now(std::span<Entity> spawned, std::span<const Part> parts, Ids ids) {
    bool alike = true;
    if (spawned.size() > 1) {
        each_target(parts, spawned.size(),
                    [&](const Part&, Entity target) { alike = alike && born(target); });
    }
    if (alike && !spawned.empty()) {
        (ids == Ids::saved ? core_.slots : core_.local_slots).take(spawned);
        (ids == Ids::saved ? core_.size : core_.local_size) += spawned.size();
        return place(spawned, parts, 0);
    }
    for (std::size_t i = 0; i < spawned.size(); ++i) {
        spawned[i] = take_slot(ids);
        place(spawned.subspan(i, 1), parts, i);
    }
}

Entity Spawner::take_slot(Ids ids) {
    if (ids == Ids::saved) {
        ++core_.size;
        return core_.slots.take();
    }

    ++core_.local_size;
    return core_.local_slots.take();
}

bool Spawner::born(Entity entity) const { return core_.main->find(entity).table > unborn_table; }

void Spawner::link(Entity source, const Part& part, std::size_t index) {
    LiveRelation& relation = relation_of(*part.type);
    const Command add{Command::Op::add, &relation, source, target_of(part, index),
                      object_at(part, index)};
    if (add.target != source && !core_.postpone(add) && core_.alive(add.target) &&
        !relation.has(source, add.target)) {
        relation.add(source, add.target, add.object);
    }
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
                (part.target == nullptr ||
                 (target_of(part, first) != entities[0] && born(target_of(part, first))))) {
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
            if (is_link(part)) link(entities[i], part, first + i);
        }
    }
}

Birth& Spawner::record(Queue& queue, Birth birth, Entity entity) const {
    Birth& kept = queue.push({Command::Op::spawn, nullptr, entity, {}, &birth}).birth();
    for (const Part& part : kept.parts) {
        if (part.target != nullptr && !core_.alive(*part.target)) {
            *const_cast<Entity*>(part.target) = {};
        }
    }
    return kept;
}

Entity Spawner::reserve(Queue& queue, const Birth& birth) {
    const Entity entity = take_slot(birth.ids);
    Birth& kept = record(queue, birth, entity);
    for (const Part& part : kept.parts) part.type->pending += part.target == nullptr ? 1 : 0;
    core_.main_aspect().location(entity) = {entity.generation(), unborn_table,
                                            static_cast<std::uint32_t>(births_.size())};
    births_.push_back({entity, &kept, &queue});
    ++unborn_;
    return entity;
}

Birth* Spawner::birth_of(Entity entity) const {
    const Location location = core_.main->find(entity);
    return location.table == unborn_table ? births_[location.row].birth : nullptr;
}

Queue* Spawner::queue_of(Entity entity) const {
    const Location location = core_.main->find(entity);
    return location.table == unborn_table ? births_[location.row].queue : nullptr;
}

Entity Spawner::any_unborn(bool locals_too) const {
    const auto found = std::ranges::find_if(births_, [&](const Waiting& one) {
        return one.birth != nullptr && (locals_too || !one.entity.is_local());
    });
    return found == births_.end() ? Entity() : found->entity;
}

bool Spawner::can_overwrite_staged(const Command& command) const {
    return command.op == Command::Op::set && holds_unchanged(command);
}

bool Spawner::holds_unchanged(const Command& command) const {
    if (command.type == nullptr || command.type->is_relation() ||
        staged_object(*command.type, command.entity) == nullptr) {
        return false;
    }
    const Waiting& waiting = births_[core_.main->find(command.entity).row];
    return std::ranges::count(waiting.changed_later, command.type) == 0;
}

void Spawner::note_buffered(const Command& command, const Queue& buffer) {
    if (unborn_ != 0 && queue_of(command.entity) == &buffer && holds_unchanged(command)) {
        births_[core_.main->find(command.entity).row].changed_later.push_back(command.type);
    }
}

void Spawner::moved(const Command& command) {
    births_[core_.main->find(command.entity).row] = {command.entity, &command.birth(),
                                                     &core_.queue};
}

void Spawner::end_wait(Entity entity) {
    const Birth& birth = *std::exchange(births_[core_.main->find(entity).row].birth, nullptr);

    for (const Part& part : birth.parts) part.type->pending -= part.target == nullptr ? 1 : 0;
    --unborn_;
    while (!births_.empty() && births_.back().birth == nullptr) births_.pop_back();
}

void Spawner::abandon(Entity entity) {
    end_wait(entity);
    core_.free_slot(entity);
}

bool Spawner::orphaned(const Birth& birth) const {
    return std::ranges::any_of(birth.parts, [&](const Part& part) {
        return part.target != nullptr && *part.target && !core_.alive(*part.target) &&
               relation_of(*part.type).policy_for(birth.ids == Ids::local) == Cleanup::cascade;
    });
}

void Spawner::run(const Command& command) {
    const Birth& birth = command.birth();
    Entity entity = command.entity;
    if (orphaned(birth) || (!entity && !has_room(1, birth.ids))) {
        if (entity) abandon(entity);
        return;
    }
    if (entity) {
        end_wait(entity);
    } else {
        entity = take_slot(birth.ids);
    }
    place({&entity, 1}, birth.parts, 0);
}

BareRow spawn_bare(WorldData& world, std::span<TypeData* const> components) {
    Core& core = core_of(world);
    if (core.locked() || !core.observers.empty() || !core.has_room(1)) return {};
    LiveTable* table = &core.main_aspect().table(first_table);
    for (const TypeData* component : components) {
        const LiveType& type = live(*component);
        if (type.aspect != core.main || type.holds_entities) return {};
        table = type.toggled[table->id];
        if (table == nullptr) return {};
    }
    // First, so that no slot is lost if memory runs out.
    table->make_room();
    const Entity entity = core.slots.take();
    ++core.size;
    ++core.main_aspect().changes;
    const std::uint32_t row = table->push(entity);
    core.main->locations[entity.index()] = {entity.generation(), table->id, row};
    return {entity, table->id, row};
}

void* Spawner::staged_object(const TypeData& type, Entity entity) const {
    const Birth* birth = birth_of(entity);
    if (birth == nullptr) return nullptr;
    const auto found = std::ranges::find(birth->parts, &type, &Part::type);
    return found == birth->parts.end() ? nullptr : found->object;
}

} // namespace stele::detail
