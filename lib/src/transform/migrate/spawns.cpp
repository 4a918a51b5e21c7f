#include "transform/migrate/spawns.hpp"

#include "snapshot/pages/hash.hpp"

namespace stele::detail {

void MigrationSpawns::start(std::string_view module, std::uint32_t version) {
    migration_ = hash_bytes(bytes_of(module), version);
    counts_.clear();
}

void MigrationSpawns::add(Entity entity, Entity visited) {
    if (spawned_.empty()) saved_ = settle_origins(saved_);
    Origin origin{migration_, {1, 0}, true};
    if (const auto earlier = spawned_.find(visited); earlier != spawned_.end()) {
        origin = earlier->second;
    } else if (visited) {
        origin = carried_origins(saved_)->of(visited).at(0);
    }
    const std::array<std::uint64_t, 2> parts{migration_,
                                             visited ? origin.id.generation() : UINT64_MAX};
    const std::uint64_t number = hash_words(parts) / 2 + counts_[visited]++;
    origin.id = {origin.id.index(),
                 Origin::migrated_bit +
                     static_cast<std::uint32_t>(number % (Entity::retired - Origin::migrated_bit))};
    spawned_.emplace(entity, origin);
}

Snapshot MigrationSpawns::with_all_origins(const Snapshot& result) const {
    if (spawned_.empty()) return result;
    Origins origins = *carried_origins(saved_);
    for (const auto& [entity, origin] : spawned_) origins.entries.push_back({entity, origin});
    origins.sort();
    return settle_origins(result, origins);
}

} // namespace stele::detail
