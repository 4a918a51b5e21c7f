#include <stele/world.hpp>

#include "world/core.hpp"

#include <utility>

namespace stele {

using namespace detail;

World::World(const Schema& schema, WorldOptions options) : data_(new Core(schema, options)) {}

World::World(World&& other) noexcept : data_(std::exchange(other.data_, nullptr)) {}

World& World::operator=(World&& other) noexcept {
    World taken(std::move(other));
    std::swap(data_, taken.data_);
    return *this;
}

World::~World() { delete static_cast<Core*>(data_); }

Core& World::core() const { return static_cast<Core&>(*data_); }

const Schema& World::schema() const { return core().schema; }
std::size_t World::size() const { return core().size; }
bool World::has_room(std::size_t count) const { return core().has_room(count); }
Entity World::spawn_parts(std::span<const Part> parts) { return core().spawn(parts); }
bool World::despawn(Entity entity) { return core().despawn(entity); }

bool World::put(Entity entity, Part part, bool overwrite) {
    return core().put(entity, static_cast<LiveType&>(*part.type), part.object, overwrite);
}

bool World::take(Entity entity, TypeData& type) {
    return core().take(entity, static_cast<LiveType&>(type));
}

bool World::has(Entity entity, std::string_view component) const {
    const LiveType& type = core().named(Role::component, component);
    return type.columns[type.aspect->find(entity).table] != nullptr;
}

std::optional<Value> World::get(Entity entity, std::string_view component) const {
    const LiveType& type = core().named(Role::component, component);
    const Location location = type.aspect->find(entity);
    const ColumnData* column = type.columns[location.table];
    if (column == nullptr) return std::nullopt;
    return type.to_value(column->objects + location.row * type.objects.size(),
                         core().options.context);
}

bool World::add(Entity entity, std::string_view component, const Value& value) {
    LiveType& type = core().named(Role::component, component);
    return core().put(entity, type, type.from_value(value, entity, core().options.context).data(),
                      false);
}

bool World::set(Entity entity, std::string_view component, const Value& value) {
    LiveType& type = core().named(Role::component, component);
    return core().put(entity, type, type.from_value(value, entity, core().options.context).data(),
                      true);
}

bool World::remove(Entity entity, std::string_view component) {
    return core().take(entity, core().named(Role::component, component));
}

Value World::resource(std::string_view name) const {
    const auto& resource = static_cast<const LiveResource&>(core().named(Role::resource, name));
    return resource.to_value(resource.column.at(0), core().options.context);
}

void World::set_resource(std::string_view name, const Value& value) {
    auto& resource = static_cast<LiveResource&>(core().named(Role::resource, name));
    const Objects object = resource.from_value(value, {}, core().options.context);
    if (resource.objects.size() != 0) resource.column.replace(0, object.data());
}

Relation<Value> World::relation(std::string_view name) {
    return Relation<Value>(core().named(Role::relation, name));
}

Relation<const Value> World::relation(std::string_view name) const {
    return Relation<const Value>(core().named(Role::relation, name));
}

Snapshot World::snapshot() { return core().capture(true); }
Snapshot World::full_snapshot() const { return core().capture(false); }
Result<void> World::restore(const Snapshot& snapshot) { return core().restore(snapshot); }

} // namespace stele
