#pragma once

#include "snapshot/index/origins.hpp"

namespace stele::detail {

/// Gives origins to what migrations spawn. Each branch of a level migrates it for itself, into
/// whichever slots are free there. So an origin is made only of the migration, what it spawned the
/// entity for, and how many it had spawned for that.
class MigrationSpawns {
  public:
    /// Comes before each migration.
    void start(std::string_view module, std::uint32_t version);
    /// `visited` is null outside a visit.
    void add(Entity entity, Entity visited) { steps_.back().spawns.push_back({entity, visited}); }

    /// `result`, which the migrations have made of `saved`.
    [[nodiscard]] Snapshot with_all_origins(const Snapshot& saved, const Snapshot& result) const;

  private:
    struct Spawn {
        Entity entity;
        Entity visited;
    };
    struct Step {
        std::uint64_t hash = 0;
        std::vector<Spawn> spawns{};
    };

    std::vector<Step> steps_;
};

} // namespace stele::detail
