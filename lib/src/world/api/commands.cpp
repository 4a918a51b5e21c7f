// The two ways to make changes wait: locks and command buffers.
#include <stele/commands.hpp>
#include <stele/lock.hpp>

#include "world/core/core.hpp"

namespace stele {

using namespace detail;

Lock::Lock(WorldData& world) : world_(&world), exceptions_(std::uncaught_exceptions()) {
    commands_of(world).lock.count.fetch_add(1, std::memory_order_relaxed);
}

Lock::Lock(Lock&& other) noexcept
    : world_(std::exchange(other.world_, nullptr)), exceptions_(other.exceptions_) {}

Lock::~Lock() noexcept(false) { release(); } // NOLINT(bugprone-exception-escape): it is meant to

void Lock::release() {
    if (world_ != nullptr) commands_of(*std::exchange(world_, nullptr)).unlock(exceptions_);
}

Queue* JobCommands::queue() const {
    if (queue_ == nullptr) misuse("the command buffer has been moved from");
    return queue_;
}

Entity JobCommands::record_spawn(std::span<const Part> parts, Ids ids, bool reserve) {
    Core& core = core_of(*world_);
    Queue& buffer = *queue();
    if (core.commands.lock.drops_changes()) return {};
    Spawner::validate(parts, 1, ids);
    core.commands.begin_recording(buffer);
    if (!reserve) {
        core.commands.spawner.record(buffer, {parts, ids});
        return {};
    }
    core.commands.lock.require_mutable("spawn with a handle");
    return core.storage.has_room(1, ids) ? core.commands.spawner.reserve(buffer, {parts, ids})
                                         : Entity();
}

void JobCommands::despawn(Entity entity) {
    commands_of(*world_).issue({Command::Op::despawn, nullptr, entity}, queue());
}

void JobCommands::put(Entity entity, TypeData& type, void* object, bool overwrite) {
    commands_of(*world_).issue(
        {overwrite ? Command::Op::set : Command::Op::add, &live(type), entity, {}, object},
        queue());
}

void JobCommands::take(Entity entity, TypeData& type) {
    commands_of(*world_).issue({Command::Op::remove, &live(type), entity}, queue());
}

void JobCommands::add(Entity entity, std::string_view component, const Value& value) {
    LiveType& type = core_of(*world_).types.named(Role::component, component);
    put(entity, type, type.from_value(value, entity).data(), false);
}

void JobCommands::set(Entity entity, std::string_view component, const Value& value) {
    LiveType& type = core_of(*world_).types.named(Role::component, component);
    put(entity, type, type.from_value(value, entity).data(), true);
}

void JobCommands::remove(Entity entity, std::string_view component) {
    take(entity, world_->named_type(Role::component, component));
}

Relation<Value> JobCommands::relation(std::string_view name) {
    return Relation<Value>(*world_, world_->named_type(Role::relation, name), queue());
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
    if (core.commands.lock.drops_changes()) return clear();
    core.commands.lock.require_mutable("apply a command buffer");
    if (!queue()->empty() && queue_->begun_at != core.commands.restores) {
        misuse("cannot apply a command buffer that was begun before a restore, since its ids may "
               "now be those of other entities; clear it when you restore");
    }
    const Lock lock(core);
    for (const Command& command : queue()->commands()) core.commands.spawner.enqueue(command);
    queue_->clear();
}

void Commands::clear() {
    Core& core = core_of(*world_);
    for (const Command& command : queue()->commands()) {
        if (command.op != Command::Op::spawn || !command.entity) continue;
        core.commands.lock.require_mutable("drop the spawn of", nullptr, command.entity);
        core.commands.spawner.cancel(command.entity);
    }
    queue_->clear();
}

} // namespace stele
