// What an entity or a world has, across aspects and relations.
#include "base/line.hpp"
#include "world/core/core.hpp"

#include <unordered_set>

namespace stele {

using namespace detail;

namespace {

std::vector<const LiveType*> types_of(const Core& core, Entity entity) {
    std::vector<const LiveType*> found;
    for (const Aspect* aspect : core.storage.aspects) {
        const std::vector<LiveType*>& types = aspect->table_of(entity).types;
        found.insert(found.end(), types.begin(), types.end());
    }
    if (const SpawnRequest* request = core.commands.spawner.request_of(entity)) {
        for (const Part& part : request->parts) {
            if (part.target == nullptr) found.push_back(&live(*part.type));
        }
    }
    std::erase_if(found, [](const LiveType* type) { return type->carried; });
    std::ranges::sort(found, type_before);
    return found;
}

std::string object_text(const LiveType& type, const void* object) {
    return type.saved() ? to_string(type.to_value(object)) : "";
}

} // namespace

std::vector<std::string> World::aspects() const {
    std::vector<std::string> names;
    for (const Aspect* aspect : core_of(*this).storage.aspects) {
        if (aspect->visible()) names.push_back(aspect->name.empty() ? main_aspect : aspect->name);
    }
    return names;
}

std::vector<const Declaration*> World::types(Entity entity) const {
    std::vector<const Declaration*> found;
    for (const LiveType* type : types_of(core_of(*this), entity)) {
        found.push_back(type->declared.get());
    }
    return found;
}

std::vector<Entity> World::sources(Entity target) const {
    std::vector<Entity> found;
    std::unordered_set<Entity> seen;
    for (const bool transient : {false, true}) {
        for (const LiveRelation* relation : core_of(*this).types.relations) {
            if (relation->transient() != transient || relation->carried) continue;
            relation->each_source(target, [&](Entity source, const FoundPair&) {
                if (seen.insert(source).second) found.push_back(source);
            });
        }
    }
    return found;
}

std::string World::dump(Entity entity) const {
    const Core& core = core_of(*this);
    const auto handle = [&](Entity one) { return cat(one, alive(one) ? "" : " (dead)"); };
    std::string out = handle(entity) + '\n';
    for (const LiveType* type : types_of(core, entity)) {
        if (type->is_relation()) continue;
        append_line(out, ' ', type->name(),
                    object_text(*type, core.commands.spawner.find(*type, entity).object));
    }
    for (const LiveRelation* relation : core.types.relations) {
        if (relation->carried) continue;
        const PairList list = relation->pairs(entity);
        for (std::uint32_t i = 0; i < list.size; ++i) {
            append_line(out, ' ', cat(relation->name(), " -> ", handle(list.targets[i])),
                        object_text(*relation, list.payloads + i * relation->objects.size()));
        }
    }
    for (const LiveRelation* relation : core.types.relations) {
        if (relation->carried) continue;
        relation->each_source(entity, [&](Entity source, const FoundPair&) {
            append_line(out, ' ', cat(relation->name(), " <- ", source), "");
        });
    }
    return out;
}

} // namespace stele
