// What a `World` owns. Its parts know those before them, and none knows the whole.
//
// Wherever one operation touches several types or aspects, it goes in the order of their names, so
// that the order in which they were declared changes nothing.
#pragma once

#include "snapshot/index/origins.hpp"
#include "world/commands/command_runner.hpp"
#include "world/commands/kept_parts.hpp"
#include "world/core/last_orders.hpp"
#include "world/core/scratch.hpp"
#include "world/index/indexes.hpp"
#include "world/storage/match_cache.hpp"
#include "world/storage/spawn_cache.hpp"

#include <stele/world.hpp>

namespace stele::detail {

class Parallel;

struct Core : WorldData, NonCopyable {
    Core(const Schema& declared, WorldOptions world_options, Build creator);
    ~Core();

    const WorldOptions options;
    /// The library that made the world, which no reload replaces. Null if it made the world from a
    /// module's schema.
    Build host;
    Storage storage{options.max_entities, options.max_index};
    Observers observers;
    TypeRegistry types{*this, storage, observers, options.context};
    CommandRunner commands{storage, types, observers};
    Indexes indexes{storage, types, commands};
    KeptParts kept_parts;
    SpawnCache spawns;

    // What queries keep between calls. `parallel` is made by the first `par_each`.
    MatchCache matches{storage.main};
    ScratchPool scratch;
    LastOrders last_orders;
    std::shared_ptr<Parallel> parallel;
    /// The sum of the aspects' and relations' counts of changes, at `expired_references`.
    std::uint64_t changes_seen = 0;
    /// Those that were last loaded or saved.
    OriginsRef origins;
    /// Whether an entity that lacks one has been spawned since.
    bool origins_complete = true;
};

struct WorldAccess {
    static WorldData& data(const World& world) { return *world.data_; }
};

inline Core& core_of(WorldData& data) { return static_cast<Core&>(data); }
inline Core& core_of(const World& world) { return core_of(WorldAccess::data(world)); }
inline CommandRunner& commands_of(WorldData& data) { return core_of(data).commands; }

} // namespace stele::detail
