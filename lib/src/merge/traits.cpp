#include "merge/traits.hpp"

#include "evolve/remap.hpp"

namespace stele::detail {

std::vector<std::string> traits_of(const Snapshot& world, Entity entity) {
    std::vector<std::string> traits;
    std::string whole;
    for (const Declaration* type : world.types(entity)) {
        if (type->role != Role::component) continue;
        const Value value =
            remapped(type->type, *world.get(entity, type->name), [](Entity) { return Entity(); });
        whole += cat("\n", type->name, to_json(value));
        for (const auto& [field, held] : value.members()) {
            if (held.kind() == Value::Kind::string && !held.as_string().empty()) {
                traits.push_back(cat(type->name, "\n", field, "\n", held.as_string()));
            }
        }
    }
    if (!whole.empty()) traits.push_back(std::move(whole));
    return traits;
}

} // namespace stele::detail
