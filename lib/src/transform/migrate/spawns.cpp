#include "transform/migrate/spawns.hpp"

#include "snapshot/pages/hash.hpp"
#include "transform/diff/contents_hash.hpp"

#include <set>

namespace stele::detail {
namespace {

/// The one entity of the save that a spawn has pairs with. Null if there are none, or several.
Entity sole_partner(const Snapshot& saved, const Snapshot& result, Entity spawn) {
    std::set<Entity> partners;
    for (const Declaration* relation : result.schema().declarations(Role::relation)) {
        for (const Pair& pair : result.pairs(relation->name, spawn)) partners.insert(pair.target);
        for (const Entity source : result.sources(relation->name, spawn)) partners.insert(source);
    }
    std::erase_if(partners, [&](Entity id) { return !saved.alive(id); });
    return partners.size() == 1 ? *partners.begin() : Entity();
}

} // namespace

void MigrationSpawns::start(std::string_view module, std::uint32_t version) {
    steps_.push_back({hash_bytes(bytes_of(module), version)});
}

Snapshot MigrationSpawns::with_all_origins(const Snapshot& saved, const Snapshot& result) const {
    if (std::ranges::all_of(steps_, [](const Step& step) { return step.spawns.empty(); })) {
        return result;
    }
    Origins origins = *carried_origins(settle_origins(saved));
    std::map<Entity, Origin> spawned;
    for (const auto& [migration, spawns] : steps_) {
        const bool several = std::ranges::count(spawns, Entity(), &Spawn::visited) > 1;
        std::map<std::pair<Entity, std::uint64_t>, std::uint32_t> counts;
        for (const auto& [entity, visited] : spawns) {
            // The turn of a spawn in a loop of the migration's own differs between branches.
            const bool in_loop = !visited && several && result.alive(entity);
            const Entity cause = in_loop ? sole_partner(saved, result, entity) : visited;
            Origin origin{migration, {1, 0}, true};
            std::uint64_t purpose = in_loop && !cause ? contents_hash(result, entity) : UINT64_MAX;
            if (cause) {
                origin = spawned.contains(cause) ? spawned.at(cause) : origins.of(cause).at(0);
                purpose = origin.id.generation();
            }
            const std::uint64_t number =
                hash_words(std::array{migration, purpose}) / 2 + counts[{cause, purpose}]++;
            origin.id = {
                origin.id.index(),
                Origin::migrated_bit +
                    static_cast<std::uint32_t>(number % (Entity::retired - Origin::migrated_bit))};
            spawned.emplace(entity, origin);
        }
    }
    for (const auto& [entity, origin] : spawned) origins.entries.push_back({entity, origin});
    origins.sort();
    return settle_origins(result, origins);
}

} // namespace stele::detail
