#include <stele/world.hpp>

#include "world/capture/capture.hpp"
#include "world/storage/local_handles.hpp"

#include <utility>

namespace stele {

using namespace detail;

namespace {

LiveResource& resource_named(const World& world, std::string_view name) {
    return static_cast<LiveResource&>(core_of(world).types.named(Role::resource, name));
}

} // namespace

World::World(const Schema& schema, WorldOptions options, Build build)
    : data_(new Core(schema, options, build)) {}

World::World(World&& other) noexcept : data_(std::exchange(other.data_, nullptr)) {}

World& World::operator=(World&& other) noexcept {
    World taken(std::move(other));
    std::swap(data_, taken.data_);
    return *this;
}

World::~World() { delete static_cast<Core*>(data_); }

const Schema& World::schema() const { return core_of(*this).types.public_schema; }
std::size_t World::size() const { return core_of(*this).storage.size; }
std::size_t World::local_size() const { return core_of(*this).storage.local_size; }
bool World::locked() const { return commands_of(*data_).lock.locked(); }

Entity World::spawn_one(std::span<const Part> parts, Ids ids) {
    Entity spawned;
    commands_of(*data_).issue_spawn({&spawned, 1}, parts, ids);
    return spawned;
}

std::vector<Entity> World::spawn_copies(std::size_t count, std::span<const Part> parts) {
    Core& core = core_of(*this);
    std::vector<Entity> spawned(core.storage.has_room(count, Ids::saved) ? count : 0);
    if (!core.commands.issue_spawn(spawned, parts, Ids::saved)) spawned.clear();
    return spawned;
}

Outcome World::despawn(Entity entity) {
    return commands_of(*data_).issue({Command::Op::despawn, nullptr, entity}).outcome();
}

std::size_t World::despawn_all(std::string_view component) {
    return query<>().with(component).despawn_all();
}

bool World::has(Entity entity, std::string_view component) const {
    return find_pending(*data_, data_->named_type(Role::component, component), entity).present;
}

std::optional<Value> World::get(Entity entity, std::string_view component) const {
    const LiveType& type = core_of(*this).types.named(Role::component, component);
    const ValueRef held = find_pending(*data_, type, entity);
    return held.present ? std::optional(type.to_value(held.object)) : std::nullopt;
}

Outcome World::add(Entity entity, std::string_view component, const Value& value) {
    LiveType& type = core_of(*this).types.named(Role::component, component);
    return put_object(*data_, type, entity, type.from_value(value, entity).data(), false);
}

Outcome World::set(Entity entity, std::string_view component, const Value& value) {
    LiveType& type = core_of(*this).types.named(Role::component, component);
    return put_object(*data_, type, entity, type.from_value(value, entity).data(), true);
}

Outcome World::remove(Entity entity, std::string_view component) {
    return take_object(*data_, data_->named_type(Role::component, component), entity);
}

std::optional<Value> World::get_field(Entity entity, std::string_view component,
                                      std::string_view path) const {
    const LiveType& type = core_of(*this).types.named(Role::component, component);
    return read_field(type, entity, find_pending(*data_, type, entity).object, path);
}

bool World::set_field(Entity entity, std::string_view component, std::string_view path,
                      const Value& value) {
    const LiveType& type = core_of(*this).types.named(Role::component, component);
    const ValueRef held = find_pending(*data_, type, entity);
    if (held.present) type.note_key(entity);
    held.touch();
    const bool written = write_field(type, entity, held.object, path, value);
    // An adapter may have made a look-up meanwhile.
    if (written) type.note_key(entity);
    return written;
}

Value World::resource(std::string_view name) const {
    const LiveResource& resource = resource_named(*this, name);
    return resource.to_value(resource.column.at(0));
}

void World::set_resource(std::string_view name, const Value& value) {
    LiveResource& resource = resource_named(*this, name);
    require_no_local(resource, {}, value);
    resource.objects.replace(resource.column.at(0), resource.from_value(value, {}).data());
    resource.column.touch(0);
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
    return Relation<Value>(*data_, data_->named_type(Role::relation, name));
}

Relation<const Value> World::relation(std::string_view name) const {
    return Relation<const Value>(*data_, data_->named_type(Role::relation, name));
}

SharedRelation<Value> World::shared_relation(std::string_view name) {
    return SharedRelation<Value>(*data_, data_->named_type(Role::relation, name));
}

Reader<Value> World::reader(std::string_view name) {
    return Reader<Value>(*data_, data_->named_type(Role::reader, name));
}

TypeData& World::reader_of(std::string_view name, const TypeData& relation) {
    auto& reader = static_cast<LiveReader&>(data_->named_type(Role::reader, name));
    if (reader.relation != &relation) {
        misuse(cat("the reader ", reader.name(), " reads ", reader.relation->name(), ", not ",
                   live(relation).name()));
    }
    return reader;
}

Snapshot World::snapshot() {
    return or_misuse(checked_capture(core_of(*this), CaptureMode::tracking));
}

Snapshot World::full_snapshot() const {
    return or_misuse(checked_capture(core_of(*this), CaptureMode::full));
}

Result<void> World::restore(const Snapshot& snapshot, RestoreOptions options) {
    Core& core = core_of(*this);
    return restore_world(core, snapshot, core.types.schemas, options);
}

Result<void> World::check() const {
    Core& core = core_of(*this);
    const CommandRunner& commands = core.commands;
    commands.lock.require_mutable("check the world");
    STELE_TRY(core.storage.check(commands.spawner.reserved_count()));
    for (const LiveRelation* relation : core.types.relations) STELE_TRY(relation->check());
    if (!locked() && !commands.queue.empty()) return invalid("commands wait, but there is no lock");
    STELE_TRY(core.indexes.check());
    STELE_TRY(check_no_locals(core, false));
    STELE_LET(const Snapshot compared, capture(core, CaptureMode::full));
    STELE_LET(const Snapshot tracked, capture(core, CaptureMode::peeking));
    STELE_TRY(find_stale_write(tracked, compared));
    // The slot of an entity that waits to be spawned is neither free nor in a table.
    return commands.spawner.any_reserved(false) ? Result<void>() : verify(compared);
}

} // namespace stele
