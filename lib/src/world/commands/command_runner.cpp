#include "world/commands/command_runner.hpp"

#include "world/storage/local_handles.hpp"

namespace stele::detail {
namespace {

std::string_view verb_of(Command::Op op) {
    switch (op) {
    case Command::Op::despawn: return "despawn";
    case Command::Op::add: return "add";
    case Command::Op::set: return "set";
    case Command::Op::move: return "move";
    default: return "remove";
    }
}

void remove_sources(const Storage& storage, LiveRelation& relation, Entity target) {
    if (storage.alive(target)) {
        while (const std::uint32_t first = relation.sources(target).first) {
            relation.remove(relation.entity_at(first), target, Happening::removed);
        }
    } else if (relation.options().on_target_despawn == Cleanup::ignore) {
        // A dead target has no list, so its pairs have to be searched for.
        relation.each_list([&](Entity source) {
            if (relation.has(source, target)) relation.remove(source, target, Happening::removed);
        });
    }
}

std::size_t change_pairs(const Storage& storage, LiveRelation& relation, const Command& command) {
    const Entity source = command.entity;
    const Entity target = command.target;
    const std::size_t before = relation.size();
    switch (command.op) {
    case Command::Op::remove: return relation.remove_pair(source, target) ? 1 : 0;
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
        remove_sources(storage, relation, target);
        break;
    case Command::Op::clear:
        relation.each_list([&](Entity each) { relation.remove_targets(each); });
        break;
    default:
        const PairRequest request{source, target, command.op == Command::Op::set,
                                  command.placement};
        return relation.put_pair(request, command.object) ? 1 : 0;
    }
    return before - relation.size();
}

} // namespace

void CommandRunner::require_flushed(std::string_view action, bool locals_too) const {
    lock.require_unlocked(action);
    const Entity reserved = spawner.any_reserved(locals_too);
    if (!reserved) return;
    misuse(cat("cannot ", action, " while the spawn of ", reserved,
               " waits in a command buffer; apply it or clear it first"));
}

STELE_DETAIL_NOINLINE Issued CommandRunner::issue(const Command& command, Queue* buffer) {
    if (lock.drops_changes()) return {};
    if (command.puts() && !command.type->transient() &&
        (command.entity.is_local() || command.target.is_local() || command.type->holds_entities) &&
        storage_.alive(command.entity)) {
        require_no_local(*command.type, command.entity, command.target, command.object);
    }
    if (buffer == nullptr && spawner.reserved_count() != 0) {
        lock.require_mutable(verb_of(command.op), command.type, command.entity);
        buffer = spawner.buffer_for(command);
        // Such a `set` need not wait, and in its turn it could undo a later edit.
        if (buffer != nullptr && command.op == Command::Op::set &&
            spawner.holds_unchanged(command)) {
            Issued issued;
            ++lock.count;
            dispatcher.guard([&] { issued.count = run(command); });
            unlock(std::uncaught_exceptions());
            return issued;
        }
    }
    if (buffer != nullptr) {
        if (has_no_effect(storage_, command)) return {};
        begin_recording(*buffer);
        spawner.push_to_buffer(command, *buffer);
        return {0, true};
    }
    if (lock.locked()) return defer(command);

    return {run_operation([&] { return run(command); })};
}

Issued CommandRunner::defer(const Command& command) {
    lock.require_mutable(verb_of(command.op), command.type, command.entity);
    if (has_no_effect(storage_, command)) return {};
    pending.catch_up();
    if (command.puts() && pending.can_run_now(command)) {
        const std::size_t count = run(command);
        dispatcher.dispatch();
        return {count};
    }
    spawner.enqueue(command);
    pending.catch_up();
    return {0, true};
}

Issued CommandRunner::defer_work(std::function<void()> work, std::string_view action) {
    if (lock.drops_changes()) return {};
    lock.require_mutable(action);
    queue.push({.op = Command::Op::call, .object = &work});
    pending.catch_up();
    return {0, true};
}

bool CommandRunner::issue_spawn(std::span<Entity> spawned, std::span<const Part> parts, Ids ids) {
    if (lock.drops_changes()) return false;
    Spawner::validate(parts, spawned.size(), ids);
    if (lock.locked()) lock.require_mutable("spawn");
    if (!storage_.has_room(spawned.size(), ids)) return false;
    if (lock.locked()) {
        for (std::size_t i = 0; i < spawned.size(); ++i) {
            spawned[i] = spawner.reserve(queue, {parts, ids, i});
        }
        pending.catch_up();
        return true;
    }
    return run_operation([&] {
        spawner.spawn_now(spawned, parts, ids);
        return true;
    });
}

void CommandRunner::unlock(int exceptions) {
    if (lock.count.fetch_sub(1, std::memory_order_relaxed) == 1) {
        finish(std::uncaught_exceptions() > exceptions);
    } else if (!pending.in_operation()) {
        // A buffer, a `par_each` or a shared relation may just have added to the queue.
        pending.catch_up();
    }
}

STELE_DETAIL_NOINLINE void CommandRunner::flush(bool quietly) {
    if (!queue.empty()) {
        const InternalLock internal(lock);
        for (std::size_t done = 0; done != queue.commands().size(); ++done) {
            pending.begin_turn(done);
            const Command command = queue.commands()[done];
            if (!spawner.postpone(command)) dispatcher.guard([&] { run(command); });
            dispatcher.dispatch();
            queue.dispose_until(done + 1);
        }
        queue.clear();
        pending.clear();
        forecast.reset();
    }
    storage_.tidy(lock);
    const std::exception_ptr thrown = std::exchange(dispatcher.failure, nullptr);
    if (thrown && !quietly) std::rethrow_exception(thrown);
}

STELE_DETAIL_NOINLINE void CommandRunner::overwrite_component(const LiveType& type, Entity entity,
                                                              void* object) const {
    const ValueRef held = spawner.find(type, entity);
    type.note_key(entity);
    held.touch();
    type.objects.replace(held.object, object);
    // The old value's destructor may have made a look-up.
    if (!type.objects.plain()) type.note_key(entity);
}

// Each command refuses before it changes anything.
std::size_t CommandRunner::run(const Command& command) {
    switch (command.op) {
    case Command::Op::spawn: spawner.run(command); return 1;
    case Command::Op::call: (*static_cast<std::function<void()>*>(command.object))(); return 1;
    case Command::Op::despawn:
        return storage_.alive(command.entity) ? despawner.despawn({&command.entity, 1}) : 0;
    default: break;
    }
    LiveType& type = *command.type;
    if (type.is_relation()) return change_pairs(storage_, relation_of(type), command);
    const bool done = command.puts() ? put_component(type, command.entity, command.object,
                                                     command.op == Command::Op::set)
                                     : remove_component(type, command.entity);
    return done ? 1 : 0;
}

} // namespace stele::detail
