#include <stele/migration.hpp>

#include "evolve/inputs.hpp"

#include <stele/extract.hpp>

namespace stele {

using namespace detail;

Context Migration::context() const { return sheets_.how.context; }
const Snapshot& Migration::saved() const { return sheets_.snapshot; }
bool Migration::importing() const { return sheets_.how.part; }

bool Migration::alive(Entity entity) const { return sheets_.tenants().alive(entity); }
std::vector<Entity> Migration::entities() const {
    std::vector<Entity> living = sheets_.tenants().living();
    if (importing() && saved().schema().find(Role::component, outside_tag) != nullptr) {
        std::erase_if(living,
                      [&](Entity entity) { return saved().get(entity, outside_tag).has_value(); });
    }
    return living;
}
Entity Migration::spawn() {
    sheets_.restructured = true;
    return sheets_.tenants().spawn();
}

bool Migration::despawn(Entity entity) {
    if (!alive(entity)) return false;
    sheets_.despawn(entity);
    return true;
}

std::vector<Entity> Migration::entities(std::string_view component) {
    const std::map<Entity, Value>& values = sheets_.open(Role::component, component).values;
    std::vector<Entity> found;
    found.reserve(values.size());
    for (const auto& [entity, value] : values) found.push_back(entity);
    return found;
}

Value* Migration::find(Entity entity, std::string_view component) {
    return sheets_.open(Role::component, component).find(entity);
}

bool Migration::set(Entity entity, std::string_view component, Value value) {
    if (!alive(entity)) return false;
    Sheet& sheet = sheets_.open(Role::component, component);
    if (sheet.values.insert_or_assign(entity, sheets_.with_present_names(sheet, std::move(value)))
            .second) {
        sheets_.restructured = true;
    }
    return true;
}

bool Migration::remove(Entity entity, std::string_view component) {
    if (sheets_.open(Role::component, component).values.erase(entity) == 0) return false;
    sheets_.restructured = true;
    return true;
}

void Migration::each(std::string_view component, FunctionRef<void(Entity, Value&)> visit) {
    Sheet& sheet = sheets_.open(Role::component, component);
    for (const Entity entity : entities(component)) {
        sheets_.visited = {&sheet, entity};
        if (Value* value = sheet.find(entity)) visit(entity, *value);
        sheets_.visited = {};
    }
}

Value* Migration::find_resource(std::string_view name) {
    return sheets_.open(Role::resource, name).find({});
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
    Sheet& sheet = sheets_.named(Role::resource, name);
    sheet.open = true;
    sheet.values[{}] = sheets_.with_present_names(sheet, std::move(value));
}

bool Migration::link(Entity source, std::string_view relation, Entity target, Value payload) {
    Sheet& sheet = sheets_.open(Role::relation, relation);
    if (!alive(source) || !alive(target) || (source == target && !sheet.options().allow_self)) {
        return false;
    }
    sheet.pairs.set(source, target, sheets_.with_present_names(sheet, std::move(payload)));
    return true;
}

bool Migration::unlink(Entity source, std::string_view relation, Entity target) {
    return sheets_.open(Role::relation, relation).pairs.erase(source, target);
}

Value* Migration::payload(Entity source, std::string_view relation, Entity target) {
    return sheets_.open(Role::relation, relation).pairs.find(source, target);
}

std::vector<Entity> Migration::targets(std::string_view relation, Entity source) {
    return sheets_.open(Role::relation, relation).pairs.targets(source);
}

std::vector<Entity> Migration::sources(std::string_view relation, Entity target) {
    return sheets_.open(Role::relation, relation).pairs.sources(target);
}

void Migration::each_pair(std::string_view relation,
                          FunctionRef<void(Entity, Entity, Value&)> visit) {
    Sheet& sheet = sheets_.open(Role::relation, relation);
    for (const auto& [source, target] : sheet.pairs.all()) {
        sheets_.visited = {&sheet, source};
        if (Value* value = sheet.pairs.find(source, target)) visit(source, target, *value);
        sheets_.visited = {};
    }
}

std::vector<Value>& Migration::unread(std::string_view reader) {
    return sheets_.open(Role::reader, reader).events;
}

void Migration::each_input(std::string_view input, FunctionRef<void(Value&)> visit) {
    Sheet& sheet = sheets_.named(Role::input, input);
    if (sheets_.how.inputs == nullptr) return;
    for (RecordedInput& one : *sheets_.how.inputs) {
        if (sheet.dropped || &sheets_.find(Role::input, one.type) != &sheet) continue;
        if (!sheet.open) (void)conform_input(sheets_, sheet, Conformer::Mode::lenient, one);
        visit(one.value);
        one.value = sheets_.with_present_names(sheet, std::move(one.value));
    }
    sheet.open = true;
}

void Migration::drop(std::string_view type) {
    bool known = false;
    for (const Role role : roles) {
        if (!sheets_.find(role, type).is_known()) continue;
        drop(type, role);
        known = true;
    }
    if (!known) sheets_.refuse_name(type, roles);
}

void Migration::drop(std::string_view type, Role role) { sheets_.drop(sheets_.named(role, type)); }

} // namespace stele
