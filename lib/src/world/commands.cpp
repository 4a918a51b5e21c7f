// Command buffers.
#include <stele/commands.hpp>

#include "world/core.hpp"

namespace stele {

using namespace detail;

Queue* JobCommands::queue() const {
    if (queue_ == nullptr) misuse("the command buffer has been moved from");
    return queue_;
}

Entity JobCommands::record_spawn(std::span<const Part> parts, Ids ids, bool reserve) {
    Core& core = core_of(*world_);
    Queue& buffer = *queue();
    if (core.mode == Mode::replacing) return {};
    core.spawner.admit(parts, 1, ids);
    core.begin_recording(buffer);
    if (!reserve) {
        core.spawner.record(buffer, {parts, ids});
        return {};
    }
    core.require_open("spawn with a handle");
    return core.spawner.has_room(1, ids) ? core.spawner.reserve(buffer, {parts, ids}) : Entity();
}

void JobCommands::despawn(Entity entity) {
    core_of(*world_).issue({Command::Op::despawn, nullptr, entity}, queue());
}

void JobCommands::put(Entity entity, TypeData& type, void* object, bool overwrite) {
    core_of(*world_).issue(
        {overwrite ? Command::Op::set : Command::Op::add, &live(type), entity, {}, object},
        queue());
}

void JobCommands::take(Entity entity, TypeData& type) {
    core_of(*world_).issue({Command::Op::remove, &live(type), entity}, queue());
}

void JobCommands::add(Entity entity, std::string_view component, const Value& value) {
    LiveType& type = core_of(*world_).named(Role::component, component);
    put(entity, type, type.from_value(value, entity).data(), false);
}

void JobCommands::set(Entity entity, std::string_view component, const Value& value) {
    LiveType& type = core_of(*world_).named(Role::component, component);
    put(entity, type, type.from_value(value, entity).data(), true);
}

void JobCommands::remove(Entity entity, std::string_view component) {
    take(entity, world_->named_type(Role::component, component));
}

Relation<Value> JobCommands::relation(std::string_view name) {
    return Relation<Value>(world_->named_type(Role::relation, name), queue());
}

std::size_t JobCommands::size() const { return queue()->commands().size(); }

Commands::Commands(World& world) : JobCommands(core_of(world), new Queue) {}

Commands::Commands(Commands&& other) noexcept
    : JobCommands(*other.world_, std::exchange(other.queue_, nullptr)) {}

Commands& Commands::operator=(Commands&& other) noexcept {
    Commands taken(std::move(other));
    std::swap(world_, taken.world_);
    std::swap(queue_, taken.queue_);
    return *this;
}

Commands::~Commands() {
    if (queue_ != nullptr) clear();
    delete queue_;
}

void Commands::apply() {
    Core& core = core_of(*world_);
    if (core.mode == Mode::replacing) return clear();
    core.require_open("apply a command buffer");
    if (!queue()->empty() && queue_->begun_at != core.restores) {
        misuse("cannot apply a command buffer that was begun before a restore, since its ids may "
               "now be those of other entities; clear it when you restore");
    }
    const Lock lock(core);
    for (const Command& command : queue()->commands()) core.enqueue(command);
    queue_->clear();
}

void Commands::clear() {
    Core& core = core_of(*world_);
    for (const Command& command : queue()->commands()) {
        if (command.op != Command::Op::spawn || !command.entity) continue;
        core.require_open("drop the spawn of", nullptr, command.entity);
        core.spawner.abandon(command.entity);
    }
    queue_->clear();
}

} // namespace stele
