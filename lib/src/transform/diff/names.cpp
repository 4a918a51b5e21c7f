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

/// How many of the low bits of an EnTT id are its index. Nothing unless it is of a registry.
std::optional<unsigned> entt_index_bits(const Snapshot& snapshot) {
    const Declaration* facts = snapshot.schema().find(Role::resource, entt_resource);
    const Field* field = facts == nullptr ? nullptr : facts->type.field("index_bits");
    if (field == nullptr || field->type.kind() != TypeKind::u8) return std::nullopt;
    const std::uint64_t bits = snapshot.resource(entt_resource)[field->name].as_uint();
    return bits != 0 && bits <= 32 ? std::optional(static_cast<unsigned>(bits)) : std::nullopt;
}

} // namespace

std::optional<std::uint64_t> entt_id(const Snapshot& snapshot, Entity entity) {
    const std::optional<unsigned> bits = entt_index_bits(snapshot);
    if (!bits || !entity || std::uint64_t{entity.index()} >> *bits != 0) return std::nullopt;
    return std::uint64_t{entity.generation()} << *bits | (entity.index() - 1);
}

std::optional<Entity> from_entt_id(const Snapshot& snapshot, std::uint64_t id) {
    const std::optional<unsigned> bits = entt_index_bits(snapshot);
    if (!bits) return std::nullopt;
    const std::uint64_t mask = (std::uint64_t{1} << *bits) - 1;
    if ((id & mask) == mask || id >> *bits > UINT32_MAX) return std::nullopt;
    return Entity(static_cast<std::uint32_t>(id & mask) + 1,
                  static_cast<std::uint32_t>(id >> *bits));
}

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
    const std::optional<std::uint64_t> native = entt_id(snapshot, entity);
    return cat(entity, name.empty() ? "" : " " + quote(name),
               native ? cat(" (EnTT ", *native, ")") : "");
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
