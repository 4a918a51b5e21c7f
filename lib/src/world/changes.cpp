// What each command does, once its turn has come. Each refuses before it changes anything.
#include "world/changes.hpp"

namespace stele::detail {
namespace {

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
    case Command::Op::remove: return remove_pair(relation, source, target) ? 1 : 0;
    case Command::Op::move:
        if (!relation.has(source, target)) return 0;
        relation.move(source, target, *command.placement);
        return 1;
    case Command::Op::remove_targets:
        if (relation.pairs(source).size == 0) return 0;
        relation.remove_targets(source);
        break;
    case Command::Op::remove_sources:
        if (!target) return 0;
        remove_sources(core, relation, target);
        break;
    case Command::Op::clear:
        relation.each_list([&](Entity each) { relation.remove_targets(each); });
        break;
    default:
        return put_pair(relation,
                        {source, target, command.op == Command::Op::set, command.placement},
                        command.object)
                   ? 1
                   : 0;
    }
    return before - relation.size();
}

} // namespace

STELE_DETAIL_APART void overwrite_component(const LiveType& type, Entity entity, void* object) {
    const Held held = type.find(entity);
    held.touch();
    type.objects.replace(held.object, object);
}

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
    const bool done = command.puts() ? put_component(type, command.entity, command.object,
                                                     command.op == Command::Op::set)
                                     : remove_component(type, command.entity);
    return done ? 1 : 0;
}

} // namespace stele::detail
