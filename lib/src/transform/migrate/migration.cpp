#include <stele/migration.hpp>

#include "transform/migrate/steps.hpp"

#include <stele/extract.hpp>

namespace stele {

using namespace detail;

Context Migration::context() const { return migrator_.how.context; }
const Snapshot& Migration::saved() const { return migrator_.snapshot; }
bool Migration::importing() const { return migrator_.how.part; }

bool Migration::alive(Entity entity) const { return migrator_.editor.slots.alive(entity); }
std::vector<Entity> Migration::entities() const {
    std::vector<Entity> living = migrator_.editor.slots.living();
    if (importing() && saved().schema().find(Role::component, outside_tag) != nullptr) {
        std::erase_if(living,
                      [&](Entity entity) { return saved().get(entity, outside_tag).has_value(); });
    }
    return living;
}
Entity Migration::spawn() {
    const Entity entity = migrator_.editor.slots.spawn();
    migrator_.spawns.add(entity, migrator_.visited.second);
    return entity;
}

bool Migration::despawn(Entity entity) {
    if (!alive(entity)) return false;
    migrator_.despawn(entity);
    return true;
}

std::vector<Entity> Migration::entities(std::string_view component) {
    const std::map<Entity, Value>& values = migrator_.open(Role::component, component).values;
    std::vector<Entity> found;
    found.reserve(values.size());
    for (const auto& [entity, value] : values) found.push_back(entity);
    return found;
}

Value* Migration::find(Entity entity, std::string_view component) {
    return migrator_.open(Role::component, component).find(entity);
}

bool Migration::set(Entity entity, std::string_view component, Value value) {
    if (!alive(entity)) return false;
    TypeState& state = migrator_.open(Role::component, component);
    state.values[entity] = migrator_.with_present_names(state, std::move(value));
    return true;
}

bool Migration::remove(Entity entity, std::string_view component) {
    return migrator_.open(Role::component, component).values.erase(entity) != 0;
}

void Migration::each(std::string_view component, FunctionRef<void(Entity, Value&)> visit) {
    TypeState& state = migrator_.open(Role::component, component);
    for (const Entity entity : entities(component)) {
        migrator_.visited = {&state, entity};
        if (Value* value = state.find(entity)) visit(entity, *value);
        migrator_.visited = {};
    }
}

Value* Migration::find_resource(std::string_view name) {
    return migrator_.open(Role::resource, name).find({});
}

Value& Migration::resource(std::string_view name) {
    Value* found = find_resource(name);
    if (found == nullptr) {
        misuse(
            cat(importing() ? "a part has no resources" : "the save has no resource " + quote(name),
                "; ask find_resource"));
    }
    return *found;
}

void Migration::set_resource(std::string_view name, Value value) {
    TypeState& state = migrator_.named(Role::resource, name);
    state.open = true;
    state.values[{}] = migrator_.with_present_names(state, std::move(value));
}

bool Migration::link(Entity source, std::string_view relation, Entity target, Value payload) {
    TypeState& state = migrator_.open(Role::relation, relation);
    if (!alive(source) || !alive(target) || (source == target && !state.options().allow_self)) {
        return false;
    }
    state.pairs.set(source, target, migrator_.with_present_names(state, std::move(payload)));
    return true;
}

bool Migration::unlink(Entity source, std::string_view relation, Entity target) {
    return migrator_.open(Role::relation, relation).pairs.erase(source, target);
}

Value* Migration::payload(Entity source, std::string_view relation, Entity target) {
    return migrator_.open(Role::relation, relation).pairs.find(source, target);
}

std::vector<Entity> Migration::targets(std::string_view relation, Entity source) {
    return migrator_.open(Role::relation, relation).pairs.targets(source);
}

std::vector<Entity> Migration::sources(std::string_view relation, Entity target) {
    return migrator_.open(Role::relation, relation).pairs.sources(target);
}

void Migration::each_pair(std::string_view relation,
                          FunctionRef<void(Entity, Entity, Value&)> visit) {
    TypeState& state = migrator_.open(Role::relation, relation);
    for (const auto& [source, target] : state.pairs.all()) {
        migrator_.visited = {&state, source};
        if (Value* value = state.pairs.find(source, target)) visit(source, target, *value);
        migrator_.visited = {};
    }
}

std::vector<Value>& Migration::unread(std::string_view reader) {
    return migrator_.open(Role::reader, reader).events;
}

void Migration::each_input(std::string_view input, FunctionRef<void(Value&)> visit) {
    TypeState& state = migrator_.named(Role::input, input);
    if (migrator_.how.inputs == nullptr) return;
    for (RecordedInput& one : *migrator_.how.inputs) {
        if (state.dropped || &migrator_.find(Role::input, one.type) != &state) continue;
        if (!state.open) (void)retype_input(migrator_, state, Retyper::Mode::lenient, one);
        visit(one.value);
        one.value = migrator_.with_present_names(state, std::move(one.value));
    }
    state.open = true;
}

void Migration::drop(std::string_view type) {
    bool known = false;
    for (const Role role : roles) {
        if (!migrator_.find(role, type).is_known()) continue;
        drop(type, role);
        known = true;
    }
    if (!known) migrator_.refuse_name(type, roles);
}

void Migration::drop(std::string_view type, Role role) {
    migrator_.drop(migrator_.named(role, type));
}

} // namespace stele
