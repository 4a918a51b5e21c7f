#include "world/commands/spawner.hpp"

#include "world/storage/local_handles.hpp"

namespace stele::detail {

void Spawner::validate(std::span<const Part> parts, std::size_t count, Ids ids) {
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

void Spawner::spawn_now(std::span<Entity> spawned, std::span<const Part> parts, Ids ids) {
    bool alike = true;
    for (const Part& part : spawned.size() > 1 ? parts : std::span<const Part>()) {
        if (part.target == nullptr) continue;
        for (std::size_t i = 0; alike && i < distinct_objects(part, spawned.size()); ++i) {
            alike = placed(target_of(part, i));
        }
    }
    if (alike && !spawned.empty()) {
        (ids == Ids::saved ? storage_.slots : storage_.local_slots).take(spawned);
        (ids == Ids::saved ? storage_.size : storage_.local_size) += spawned.size();
        return place(spawned, parts, 0);
    }
    for (std::size_t i = 0; i < spawned.size(); ++i) {
        spawned[i] = storage_.take_slot(ids);
        place(spawned.subspan(i, 1), parts, i);
    }
}

void Spawner::link(Entity source, const Part& part, std::size_t index) {
    LiveRelation& relation = relation_of(*part.type);
    const Command add{Command::Op::add, &relation, source, target_of(part, index),
                      object_at(part, index)};
    if (add.target != source && !postpone(add) && storage_.alive(add.target) &&
        !relation.has(source, add.target)) {
        relation.add(source, add.target, add.object);
    }
}

STELE_DETAIL_INLINE void Spawner::place_in(Aspect& aspect, std::span<const Entity> entities,
                                           std::span<const Part> parts, std::size_t first) {
    LiveTable* table = &aspect.root();
    for (const Part& part : parts) {
        if (part.type->aspect == &aspect && part.type->columns[table->id] == nullptr &&
            (part.target == nullptr ||
             (target_of(part, first) != entities[0] && placed(target_of(part, first))))) {
            table = &aspect.toggled(*table, live(*part.type));
        }
    }
    if (table->id == no_table) return;
    for (const LiveType* type : aspect.indexed) {
        if (type->columns[table->id] != nullptr) type->note_keys(entities);
    }
    const std::size_t row = aspect.append(entities, *table);
    for (const Part& part : parts) {
        if (part.type->aspect != &aspect || part.target != nullptr) continue;
        construct_from(part, first, live(*part.type).object(table->id, row), entities.size());
    }
}

void Spawner::place(std::span<const Entity> entities, std::span<const Part> parts,
                    std::size_t first) {
    if (entities[0].is_local()) {
        for (const Entity entity : entities) storage_.main.locate(entity, local_table, 0);
    } else {
        place_in(storage_.main, entities, parts, first);
    }
    for (const Part& part : parts) {
        Aspect& aspect = aspect_of(*part.type);
        if (&aspect != &storage_.main && aspect.find(entities[0]).table == no_table) {
            place_in(aspect, entities, parts, first);
        }
    }
    const auto is_link = [](const Part& part) { return part.target != nullptr; };
    if (observers_.empty() && std::ranges::none_of(parts, is_link)) return;
    for (std::size_t i = 0; i < entities.size(); ++i) {
        for (const Part& part : parts) {
            if (!is_link(part)) observers_.post_addition(live(*part.type), entities[i]);
        }
        for (const Part& part : parts) {
            if (is_link(part)) link(entities[i], part, first + i);
        }
    }
}

SpawnRequest& Spawner::record(Queue& queue, SpawnRequest request, Entity entity) const {
    SpawnRequest& kept = queue.push({Command::Op::spawn, nullptr, entity, {}, &request}).request();
    for (const Part& part : kept.parts) {
        if (part.target != nullptr && !storage_.alive(*part.target)) {
            *const_cast<Entity*>(part.target) = {};
        }
    }
    return kept;
}

Entity Spawner::reserve(Queue& queue, const SpawnRequest& request) {
    const Entity entity = storage_.take_slot(request.ids);
    SpawnRequest& kept = record(queue, request, entity);
    for (const Part& part : kept.parts) {
        if (part.target != nullptr) continue;
        live(*part.type).note_key(entity);
        ++part.type->pending;
    }
    storage_.main.locate(entity, reserved_table, static_cast<std::uint32_t>(waiting_.size()));
    waiting_.push_back({entity, &kept, &queue});
    ++reserved_;
    return entity;
}

Entity Spawner::any_reserved(bool locals_too) const {
    const auto found = std::ranges::find_if(waiting_, [&](const Waiting& one) {
        return one.request != nullptr && (locals_too || !one.entity.is_local());
    });
    return found == waiting_.end() ? Entity() : found->entity;
}

bool Spawner::holds_unchanged(const Command& command) const {
    if (command.type == nullptr || command.type->is_relation() ||
        request_of(command.entity) == nullptr || !find(*command.type, command.entity).present) {
        return false;
    }
    const Waiting& waiting = waiting_[storage_.main.find(command.entity).row];
    return std::ranges::count(waiting.changed_later, command.type) == 0;
}

void Spawner::push_to_buffer(const Command& command, Queue& buffer) {
    if (reserved_ != 0 && queue_of(command.entity) == &buffer && holds_unchanged(command)) {
        waiting_[storage_.main.find(command.entity).row].changed_later.push_back(command.type);
    }
    buffer.push(command);
}

void Spawner::enqueue(const Command& command) {
    const Command& kept = queue_.push(command);
    if (kept.op != Command::Op::spawn || !kept.entity) return;
    waiting_[storage_.main.find(kept.entity).row] = {kept.entity, &kept.request(), &queue_};
}

Queue* Spawner::buffer_for(const Command& command) const {
    for (const Entity entity : {command.entity, command.target}) {
        Queue* holder = queue_of(entity);
        if (holder != nullptr && holder != &queue_) return holder;
    }
    return nullptr;
}

bool Spawner::postpone(const Command& command) {
    if (reserved_ == 0 || command.op == Command::Op::spawn) return false;
    if (Queue* buffer = buffer_for(command)) {
        push_to_buffer(command, *buffer);
        return true;
    }
    if (queue_of(command.entity) == nullptr && queue_of(command.target) == nullptr) return false;
    enqueue(command);
    return true;
}

void Spawner::end_wait(Entity entity) {
    const SpawnRequest& request =
        *std::exchange(waiting_[storage_.main.find(entity).row].request, nullptr);
    for (const Part& part : request.parts) part.type->pending -= part.target == nullptr ? 1U : 0U;
    --reserved_;
    while (!waiting_.empty() && waiting_.back().request == nullptr) waiting_.pop_back();
}

bool Spawner::has_dead_cascade_target(const SpawnRequest& request) const {
    return std::ranges::any_of(request.parts, [&](const Part& part) {
        return part.target != nullptr && *part.target && !storage_.alive(*part.target) &&
               relation_of(*part.type).policy_for(request.ids == Ids::local) == Cleanup::cascade;
    });
}

void Spawner::run(const Command& command) {
    const SpawnRequest& request = command.request();
    const Entity reserved = command.entity;
    if (has_dead_cascade_target(request) || (!reserved && !storage_.has_room(1, request.ids))) {
        if (reserved) cancel(reserved);
        return;
    }
    if (reserved) end_wait(reserved);
    const Entity entity = reserved ? reserved : storage_.take_slot(request.ids);
    place({&entity, 1}, request.parts, 0);
}

ValueRef Spawner::find(const LiveType& type, Entity entity) const {
    const ValueRef row = type.find(entity);
    const SpawnRequest* request = row.present || type.pending == 0 ? nullptr : request_of(entity);
    if (request == nullptr) return row;
    const auto part = std::ranges::find(request->parts, &type, &Part::type);
    return part == request->parts.end() ? ValueRef{}
                                        : ValueRef{true, static_cast<std::byte*>(part->object)};
}

} // namespace stele::detail
