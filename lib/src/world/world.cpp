#include <stele/world.hpp>

#include "world/changes.hpp"
#include "world/field_access.hpp"
#include "world/local_handles.hpp"

#include <utility>

namespace stele {

using namespace detail;

namespace {

LiveResource& resource_named(const World& world, std::string_view name) {
    return static_cast<LiveResource&>(core_of(world).named(Role::resource, name));
}

/// Whether this row can move with none of the game's code running, and so needs no lock.
STELE_DETAIL_INLINE bool only_moves_bytes(const Core& core, const TypeData& type, Location row) {
    return core.observers.empty() && aspect_of(type).table(row.table).plain;
}

STELE_DETAIL_APART Outcome put_with_care(Core& core, Entity entity, LiveType& type, void* object,
                                         bool overwrite) {
    if (core.runs_at_once(type, entity)) {
        return Outcome(
            core.operate([&] { return put_component(type, entity, object, overwrite); }) != 0);
    }
    return core.issue({overwrite ? Command::Op::set : Command::Op::add, &type, entity, {}, object})
        .outcome();
}

STELE_DETAIL_APART Outcome take_with_care(Core& core, Entity entity, LiveType& type) {
    if (core.runs_at_once()) {
        return Outcome(core.operate([&] { return remove_component(type, entity); }) != 0);
    }
    return core.issue({Command::Op::remove, &type, entity}).outcome();
}

} // namespace

World::World(const Schema& schema, WorldOptions options) : data_(new Core(schema, options)) {}

World::World(World&& other) noexcept : data_(std::exchange(other.data_, nullptr)) {}

World& World::operator=(World&& other) noexcept {
    World taken(std::move(other));
    std::swap(data_, taken.data_);
    return *this;
}

World::~World() { delete static_cast<Core*>(data_); }

const Schema& World::schema() const { return core_of(*this).shown; }
Result<void> World::extend(const Schema& more) { return core_of(*this).extend(more); }
std::size_t World::size() const { return core_of(*this).size; }
std::size_t World::local_size() const { return core_of(*this).local_size; }
bool World::locked() const { return core_of(*this).locked(); }

Entity World::spawn_one(std::span<const Part> parts, Ids ids) {
    Entity spawned;
    core_of(*this).spawner.spawn({&spawned, 1}, parts, ids);
    return spawned;
}

std::vector<Entity> World::spawn_copies(std::size_t count, std::span<const Part> parts) {
    Spawner& spawner = core_of(*this).spawner;
    std::vector<Entity> spawned(spawner.has_room(count, Ids::saved) ? count : 0);
    if (!spawner.spawn(spawned, parts, Ids::saved)) spawned.clear();
    return spawned;
}

Outcome World::despawn(Entity entity) {
    return core_of(*this).issue({Command::Op::despawn, nullptr, entity}).outcome();
}

std::size_t World::despawn_all(std::string_view component) {
    return query<>().with(component).despawn_all();
}

Outcome World::put(Entity entity, TypeData& type, void* object, bool overwrite) {
    Core& core = core_of(*this);
    LiveType& added = live(type);
    const Location old = type.aspect->find(entity);
    if (!core.runs_at_once(added, entity) || !added.objects.plain() ||
        !only_moves_bytes(core, type, old) || type.columns[old.table] != nullptr) {
        return put_with_care(core, entity, added, object, overwrite);
    }
    if (old.table == nowhere && !core.alive(entity)) return Outcome(false);
    const Location now = aspect_of(type).toggle(entity, old, added);
    copy_small(added.object(now.table, now.row), object, added.objects.size());
    return Outcome(true);
}

Outcome World::take(Entity entity, TypeData& type) {
    Core& core = core_of(*this);
    const Location old = type.aspect->find(entity);
    if (!core.runs_at_once() || !only_moves_bytes(core, type, old)) {
        return take_with_care(core, entity, live(type));
    }
    if (type.columns[old.table] == nullptr) return Outcome(false);
    aspect_of(type).toggle(entity, old, live(type));
    return Outcome(true);
}

bool World::has(Entity entity, std::string_view component) const {
    return find_pending(core_of(*this).named(Role::component, component), entity).present;
}

std::optional<Value> World::get(Entity entity, std::string_view component) const {
    const LiveType& type = core_of(*this).named(Role::component, component);
    const Held held = find_pending(type, entity);
    return held.present ? std::optional(type.to_value(held.object)) : std::nullopt;
}

Outcome World::add(Entity entity, std::string_view component, const Value& value) {
    LiveType& type = core_of(*this).named(Role::component, component);
    return put(entity, type, type.from_value(value, entity).data(), false);
}

Outcome World::set(Entity entity, std::string_view component, const Value& value) {
    LiveType& type = core_of(*this).named(Role::component, component);
    return put(entity, type, type.from_value(value, entity).data(), true);
}

Outcome World::remove(Entity entity, std::string_view component) {
    return take(entity, data_->named_type(Role::component, component));
}

std::optional<Value> World::get_field(Entity entity, std::string_view component,
                                      std::string_view path) const {
    const LiveType& type = core_of(*this).named(Role::component, component);
    return read_field(type, entity, find_pending(type, entity).object, path);
}

bool World::set_field(Entity entity, std::string_view component, std::string_view path,
                      const Value& value) {
    const LiveType& type = core_of(*this).named(Role::component, component);
    const Held held = find_pending(type, entity);
    held.touch();
    return write_field(type, entity, held.object, path, value);
}

Value World::resource(std::string_view name) const {
    const LiveResource& resource = resource_named(*this, name);
    return resource.to_value(resource.column.at(0));
}

void World::set_resource(std::string_view name, const Value& value) {
    LiveResource& resource = resource_named(*this, name);
    require_no_local(resource, {}, value);
    resource.column.replace(0, resource.from_value(value, {}).data());
}

std::optional<Value> World::resource_field(std::string_view name, std::string_view path) const {
    const LiveResource& resource = resource_named(*this, name);
    return read_field(resource, {}, resource.column.at(0), path);
}

bool World::set_resource_field(std::string_view name, std::string_view path, const Value& value) {
    LiveResource& resource = resource_named(*this, name);
    resource.column.touch(0);
    return write_field(resource, {}, resource.column.at(0), path, value);
}

Relation<Value> World::relation(std::string_view name) {
    return Relation<Value>(data_->named_type(Role::relation, name));
}

Relation<const Value> World::relation(std::string_view name) const {
    return Relation<const Value>(data_->named_type(Role::relation, name));
}

SharedRelation<Value> World::shared_relation(std::string_view name) {
    return SharedRelation<Value>(data_->named_type(Role::relation, name));
}

Reader<Value> World::reader(std::string_view name) {
    return Reader<Value>(data_->named_type(Role::reader, name));
}

TypeData& World::reader_of(std::string_view name, const TypeData& relation) {
    auto& reader = static_cast<LiveReader&>(data_->named_type(Role::reader, name));
    if (reader.relation != &relation) {
        misuse(cat("the reader ", reader.name(), " reads ", reader.relation->name(), ", not ",
                   live(relation).name()));
    }
    return reader;
}

Snapshot World::snapshot() { return core_of(*this).checked_capture(Pass::tracking); }

Snapshot World::full_snapshot() const { return core_of(*this).checked_capture(Pass::full); }

Result<void> World::restore(const Snapshot& snapshot, RestoreOptions options) {
    Core& core = core_of(*this);
    return core.restore(snapshot, core.schemas, options);
}

Result<void> World::check() const { return core_of(*this).check(); }

} // namespace stele
