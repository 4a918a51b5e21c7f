#pragma once

#include "snapshot/index/origins.hpp"

namespace stele::detail {

/// Gives origins to what migrations spawn. Each branch of a level migrates it for itself, into
/// whichever slots are free there. So an origin is made only of the migration, the entity that it
/// was visiting, and how many it had spawned for that one.
class MigrationSpawns {
  public:
    explicit MigrationSpawns(Snapshot saved) : saved_(std::move(saved)) {}

    /// Comes before each migration.
    void start(std::string_view module, std::uint32_t version);
    /// `visited` is null outside a visit.
    void add(Entity entity, Entity visited);

    [[nodiscard]] Snapshot with_all_origins(const Snapshot& result) const;

  private:
    Snapshot saved_;
    std::uint64_t migration_ = 0;
    /// By the entity that was visited, in this migration.
    std::map<Entity, std::uint32_t> counts_;
    std::map<Entity, Origin> spawned_;
};

} // namespace stele::detail
