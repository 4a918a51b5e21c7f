// When commands run: now, at the end of the last lock, or never.
#include "world/core.hpp"
#include "world/local_handles.hpp"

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

[[noreturn]] void refuse_closed(Mode mode, std::string_view action, const LiveType* type,
                                Entity entity) {
    misuse(cat("cannot ", action, type == nullptr ? "" : cat(" ", type->name()),
               entity ? cat(type == nullptr ? " " : " of ", entity) : "",
               mode == Mode::parallel
                   ? " while par_each runs; for changes, its callback can take a JobCommands& first"
                   : " while an adapter runs"));
}

/// Whether it is known already that the command will do nothing in its turn.
bool hopeless(const Core& core, const Command& command) {
    if (command.op == Command::Op::clear) return false;
    if (command.op == Command::Op::remove_sources) return !command.target;
    if (!core.alive(command.entity)) return true;
    if (command.type == nullptr || !command.type->is_relation()) return false;
    if (command.puts()) return !relation_of(*command.type).may_link(command.entity, command.target);
    return command.op != Command::Op::remove_targets && !command.target;
}

} // namespace

void Core::require_open(std::string_view action, const LiveType* type, Entity entity) const {
    const Mode now = mode;
    if (now == Mode::parallel || now == Mode::adapting) refuse_closed(now, action, type, entity);
}

void Core::require_unlocked(std::string_view action) const {
    if (!locked()) return;
    misuse(cat("cannot ", action,
               " while the world is locked, as by a query or an observer; do it afterwards"));
}

void Core::require_settled(std::string_view action, bool locals_too) const {
    require_unlocked(action);
    const Entity unborn = spawner.any_unborn(locals_too);
    if (!unborn) return;
    misuse(cat("cannot ", action, " while the spawn of ", unborn,
               " waits in a command buffer; apply it or clear it first"));
}

Closed::Closed(Core& core, Mode mode, std::string_view action) : hold_(core), core_(core) {
    Mode before = Mode::open;
    if (!core.mode.compare_exchange_strong(before, mode)) {
        refuse_closed(before, action, nullptr, {});
    }
}

void Core::admit(const Command& command) const {
    if (command.puts() && !command.type->transient() &&
        (command.entity.is_local() || command.target.is_local() || command.type->holds_entities) &&
        alive(command.entity)) {
        require_no_local(*command.type, command.entity, command.target, command.object);
    }
}

STELE_DETAIL_APART Issued Core::issue(const Command& command, Queue* buffer) {
    if (mode.load(std::memory_order_relaxed) == Mode::replacing) return {};
    admit(command);
    if (buffer == nullptr && spawner.unborn_count() != 0) {
        require_open(verb_of(command.op), command.type, command.entity);
        buffer = buffer_for(command);
        if (buffer != nullptr && spawner.can_overwrite_staged(command)) {
            const Lock lock(*this);
            return {run(command)};
        }
    }
    if (buffer != nullptr) {
        if (hopeless(*this, command)) return {};
        begin_recording(*buffer);
        spawner.note_buffered(command, *buffer);
        buffer->push(command);
        return {0, true};
    }
    if (locked()) return defer(command);

    return {operate([&] { return run(command); })};
}

Issued Core::defer(const Command& command) {
    require_open(verb_of(command.op), command.type, command.entity);
    if (hopeless(*this, command)) return {};
    pending.catch_up();
    if (command.puts() && pending.can_run_now(command)) {
        const std::size_t count = run(command);
        observers.dispatch();
        return {count};
    }
    enqueue(command);
    pending.catch_up();
    return {0, true};
}

Issued Core::defer_work(std::function<void()> work, std::string_view action) {
    if (mode == Mode::replacing) return {};
    require_open(action);
    queue.push({.op = Command::Op::call, .object = &work});
    pending.catch_up();
    return {0, true};
}

void Core::enqueue(const Command& command) {
    const Command& kept = queue.push(command);
    if (kept.op == Command::Op::spawn && kept.entity) spawner.moved(kept);
}

Queue* Core::buffer_for(const Command& command) const {
    for (const Entity entity : {command.entity, command.target}) {
        Queue* holder = spawner.queue_of(entity);
        if (holder != nullptr && holder != &queue) return holder;
    }
    return nullptr;
}

bool Core::postpone(const Command& command) {
    if (spawner.unborn_count() == 0 || command.op == Command::Op::spawn) return false;
    if (Queue* buffer = buffer_for(command)) {
        spawner.note_buffered(command, *buffer);
        buffer->push(command);
        return true;
    }
    if (spawner.queue_of(command.entity) == nullptr &&
        spawner.queue_of(command.target) == nullptr) {
        return false;
    }
    enqueue(command);
    return true;
}

STELE_DETAIL_APART void Core::settle(bool quietly) {
    if (!queue.empty()) {
        const Hold hold(*this);
        for (std::size_t done = 0; done != queue.commands().size(); ++done) {
            pending.begin_turn(done);
            const Command command = queue.commands()[done];
            if (!postpone(command)) guard([&] { run(command); });
            observers.dispatch();
            queue.dispose_until(done + 1);
        }
        queue.clear();
        pending.clear();
        foresight.clear();
    }
    const std::exception_ptr thrown = std::exchange(failure_, nullptr);
    if (thrown && !quietly) std::rethrow_exception(thrown);
}

} // namespace stele::detail
