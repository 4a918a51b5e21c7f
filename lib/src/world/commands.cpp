// Command buffers.
#include <stele/commands.hpp>

#include "world/core.hpp"

namespace stele {

using namespace detail;

Entity JobCommands::record_spawn(std::span<const Part> parts, Ids ids, bool reserve) {
    Core& core = core_of(*world_);
    core.spawner.admit(parts, 1, ids);
    Birth birth{parts, ids};
    if (!reserve) {
        queue_->push({.op = Command::Op::spawn, .object = &birth});
        return {};
    }
    core.require_open("spawn with a handle");
    return core.spawner.has_room(1, ids) ? core.spawner.reserve(*queue_, birth) : Entity();
}

void JobCommands::despawn(Entity entity) {
    core_of(*world_).issue({Command::Op::despawn, nullptr, entity}, queue_);
}

void JobCommands::put(Entity entity, TypeData& type, void* object, bool overwrite) {
    core_of(*world_).issue(
        {overwrite ? Command::Op::set : Command::Op::add, &live(type), entity, {}, object}, queue_);
}

void JobCommands::take(Entity entity, TypeData& type) {
    core_of(*world_).issue({Command::Op::remove, &live(type), entity}, queue_);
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
    return Relation<Value>(world_->named_type(Role::relation, name), queue_);
}

std::size_t JobCommands::size() const { return queue_->commands().size(); }

Commands::Commands(World& world) : JobCommands(core_of(world), new Queue) {}

Commands::Commands(Commands&& other) noexcept
    : JobCommands(*other.world_, std::exchange(other.queue_, nullptr)) {}

Commands::~Commands() {
    if (queue_ != nullptr) clear();
    delete queue_;
}

void Commands::apply() {
    Core& core = core_of(*world_);
    core.require_open("apply a command buffer");
    const Lock lock(core);
    for (const Command& command : queue_->commands()) core.enqueue(command);
    queue_->clear();
}

void Commands::clear() {
    for (const Command& command : queue_->commands()) {
        if (command.op == Command::Op::spawn && command.entity) {
            core_of(*world_).spawner.abandon(command.entity);
        }
    }
    queue_->clear();
}

} // namespace stele
