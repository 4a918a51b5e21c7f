#include "transform/diff/names.hpp"

#include "snapshot/index/stored.hpp"
#include "snapshot/pages/values.hpp"

#include <stele/show.hpp>

#include <algorithm>

namespace stele {

using namespace detail;

namespace {

/// The string field that names an entity, and how good a name it is: the lower the better.
std::pair<const Field*, int> name_field(const Declaration& component) {
    const bool called_name = component.name == "Name" || component.name == "name";
    for (const Field& field : component.type.fields()) {
        if (field.type.kind() == TypeKind::string && (called_name || field.name == "name")) {
            return {&field, called_name ? 0 : 1};
        }
    }
    return {nullptr, 2};
}

} // namespace

std::string name_of(const Snapshot& snapshot, Entity entity) {
    std::string name;
    int best = 2;
    for (const Declaration* type : snapshot.types(entity)) {
        const auto [field, rank] = name_field(*type);
        if (type->role != Role::component || rank >= best) continue;
        best = rank;
        const std::string step = field_step(field->name);
        if (const auto value =
                snapshot.get_field(entity, type->name, step.substr(step[0] == '.' ? 1 : 0))) {
            name = value->as_string();
        }
    }
    return name;
}

std::string label(const Snapshot& snapshot, Entity entity) {
    const std::string name = name_of(snapshot, entity);
    return name.empty() ? to_string(entity) : cat(entity, " ", quote(name));
}

std::vector<std::string> detail::name_fields(const Schema& schema) {
    std::vector<std::string> found;
    for (const Declaration* type : schema.declarations(Role::component)) {
        if (const Field* field = name_field(*type).first) {
            found.push_back(type->name + field_step(field->name));
        }
    }
    return found;
}

std::vector<Entity> detail::entities_named(const Snapshot& snapshot,
                                           FunctionRef<bool(std::string_view)> is_name) {
    std::vector<Entity> found;
    for (const Declaration* type : snapshot.schema().declarations(Role::component)) {
        const Field* field = name_field(*type).first;
        if (field == nullptr) continue;
        (void)each_stored(state_of(snapshot), *type, [&](Entity owner, Entity, Cell cell) {
            for (const Field* before = type->type.fields().data(); before != field; ++before) {
                cell = next_field(before->type, cell);
            }
            // Another of its components may have a better name.
            if (is_name(read_value(field->type, cell).as_string()) &&
                is_name(name_of(snapshot, owner))) {
                found.push_back(owner);
            }
            return Result<void>();
        });
    }
    std::ranges::sort(found);
    found.erase(std::unique(found.begin(), found.end()), found.end());
    return found;
}

} // namespace stele
