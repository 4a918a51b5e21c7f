#include "view/selection.hpp"

#include "schema/value_text.hpp"
#include "transform/diff/filter.hpp"
#include "transform/diff/names.hpp"

#include <algorithm>

namespace stele::detail {

Selection::Selection(const DiffFilter& filter, const Schema& schema)
    : entities_(filter.entities), only_(filter.only), ignore_(filter.ignore) {
    std::ranges::sort(entities_);
    if (only_.empty()) return;
    for (std::string& name : name_fields(schema)) only_.push_back(std::move(name));
}

bool Selection::has(Entity entity) const {
    return entities_.empty() || std::ranges::binary_search(entities_, entity);
}

Selection::Share Selection::share_of(std::string_view name) const {
    const auto around = [&](const std::string& other) {
        return steps_after(name, other).has_value();
    };
    const auto inside = [&](const std::string& other) {
        return steps_after(other, name).has_value();
    };
    if (std::ranges::any_of(ignore_, around)) return Share::none;
    if (only_.empty() || std::ranges::any_of(only_, around)) {
        return std::ranges::any_of(ignore_, inside) ? Share::part : Share::all;
    }
    return std::ranges::any_of(only_, inside) ? Share::part : Share::none;
}

void Selection::narrow_fields(Value& value, const std::string& name) const {
    if (value.kind() != Value::Kind::object || share_of(name) == Share::all) return;
    std::erase_if(value.edit_members(),
                  [&](const Value::Member& field) { return !has(name + field_step(field.name)); });
    for (auto& [field, inner] : value.edit_members()) {
        narrow_fields(inner, name + field_step(field));
    }
}

void Selection::narrow_types(Value& types) const {
    std::erase_if(types.edit_members(), [&](const Value::Member& type) { return !has(type.name); });
    for (auto& [name, value] : types.edit_members()) narrow_fields(value, name);
}

void Selection::narrow_field_list(Value* fields, const std::string& name) const {
    if (fields == nullptr || share_of(name) == Share::all) return;
    const auto path = [&](const Value& field) {
        return name + field_step(field["name"].as_string());
    };
    std::erase_if(fields->edit_items(), [&](const Value& field) { return !has(path(field)); });
    for (Value& field : fields->edit_items()) {
        Value* type = &field["type"];
        if (Value* held = type->find("optional")) type = held;
        narrow_field_list(type->find("struct"), path(field));
        narrow_field_list(type->find("variant"), path(field));
    }
}

void Selection::narrow_schema(Value& schema) const {
    if (!has(Entity()) && schema.find("resources") != nullptr) schema.take("resources");
    for (const char* role : {"components", "relations", "resources"}) {
        Value* types = schema.find(role);
        if (types == nullptr) continue;
        std::erase_if(types->edit_members(),
                      [&](const Value::Member& type) { return !has(type.name); });
        for (auto& [name, type] : types->edit_members()) {
            narrow_field_list(type.find("fields"), name);
        }
    }
}

void Selection::narrow_entity(Value& entity) const {
    if (only_.empty() && ignore_.empty()) return;
    for (Value::Member& part : entity.edit_members()) narrow_types(part.value);
    std::erase_if(entity.edit_members(),
                  [](const Value::Member& part) { return part.value.members().empty(); });
    if (Value* relations = entity.find("relations")) {
        for (auto& [name, pairs] : relations->edit_members()) {
            for (Value& pair : pairs.edit_items()) {
                if (Value* payload = pair.find("value")) narrow_fields(*payload, name);
            }
        }
    }
}

} // namespace stele::detail
