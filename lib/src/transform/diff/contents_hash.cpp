#include "transform/diff/contents_hash.hpp"

#include "schema/value_text.hpp"
#include "snapshot/edit/renumber.hpp"
#include "snapshot/pages/hash.hpp"

namespace stele::detail {

std::uint64_t contents_hash(const Snapshot& world, Entity entity) {
    return hash_text([&](TextOut& out) {
        for (const Declaration* type : world.types(entity)) {
            if (type->role != Role::component) continue;
            out.text += type->name;
            out.json(remapped(type->type, *world.get(entity, type->name),
                              [](Entity) { return Entity(); }));
        }
    });
}

} // namespace stele::detail
