// What each command does, once its turn has come. Each refuses before it changes anything.
#include "world/core.hpp"

namespace stele::detail {
namespace {

bool put_component(Core& core, const Command& command) {
    LiveType& type = *command.type;
    if (const LiveType::Held held = type.find(command.entity); held.present) {
        if (command.op == Command::Op::add) return false;
        held.touch();
        type.objects.replace(held.object, command.object);
        return true;
    }
    if (!core.alive(command.entity)) return false;
    const Location location = aspect_of(type).toggle(command.entity, type);
    construct_from({&type, command.object}, 0, type.object(location.table, location.row), 1);
    core.observers.post_addition(type, command.entity);
    return true;
}

bool remove_component(Core& core, LiveType& type, Entity entity) {
    if (!type.in_table_of(entity)) return false;
    // If an observer puts it back, that has to wait until it has gone.
    if (core.observers.watch(Hook::remove, type)) core.threats.note_all(type, entity);
    core.observers.tell_removal(type, entity);
    aspect_of(type).toggle(entity, type);
    return true;
}

bool put_pair(const Core& core, LiveRelation& relation, const Command& command) {
    const Entity source = command.entity;
    const Entity target = command.target;
    if (!relation.may_link(source, target)) return false;
    if (const LiveRelation::Found pair = relation.find(source, target); pair.link != nullptr) {
        if (command.op == Command::Op::add) return false;
        relation.overwrite(source, target, pair, command.object);
        return true;
    }
    if (!core.pins.empty()) core.pins.require_addable(relation, source, target);
    relation.add(source, target, command.object);
    if (command.placement != nullptr) relation.move(source, target, *command.placement);
    return true;
}

void remove_sources(const Core& core, LiveRelation& relation, Entity target) {
    if (core.alive(target)) {
        while (const std::uint32_t first = relation.sources(target).first) {
            relation.remove(relation.tenant(first), target, Happening::removed);
        }
    } else if (relation.options().on_target_despawn == Cleanup::ignore) {
        // A dead target has no list, so its pairs have to be searched for.
        relation.each_list([&](Entity source) {
            if (relation.has(source, target)) relation.remove(source, target, Happening::removed);
        });
    }
}

std::size_t change_pairs(const Core& core, LiveRelation& relation, const Command& command) {
    const Entity source = command.entity;
    const Entity target = command.target;
    const std::size_t before = relation.size();
    switch (command.op) {
    case Command::Op::remove:
    case Command::Op::move:
        if (!relation.has(source, target)) return 0;
        core.pins.require_free(relation, source, target);
        command.op == Command::Op::move ? relation.move(source, target, *command.placement)
                                        : relation.remove(source, target, Happening::removed);
        return 1;
    case Command::Op::remove_targets:
        if (relation.pairs(source).size == 0) return 0;
        core.pins.require_free(relation, source, {});
        relation.remove_targets(source);
        break;
    case Command::Op::remove_sources:
        if (!target) return 0;
        core.pins.require_free(relation, {}, target);
        remove_sources(core, relation, target);
        break;
    case Command::Op::clear:
        core.pins.require_free(relation, {}, {});
        relation.each_list([&](Entity each) { relation.remove_targets(each); });
        break;
    default: return put_pair(core, relation, command) ? 1 : 0;
    }
    return before - relation.size();
}

} // namespace

std::size_t Core::run(const Command& command) {
    switch (command.op) {
    case Command::Op::spawn: spawner.run(command); return 1;
    case Command::Op::call: (*static_cast<std::function<void()>*>(command.object))(); return 1;
    case Command::Op::despawn:
        return alive(command.entity) ? despawner.despawn({&command.entity, 1}) : 0;
    default: break;
    }
    LiveType& type = *command.type;
    if (type.is_relation()) return change_pairs(*this, relation_of(type), command);
    const bool done = command.puts() ? put_component(*this, command)
                                     : remove_component(*this, type, command.entity);
    return done ? 1 : 0;
}

} // namespace stele::detail
