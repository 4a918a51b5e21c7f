// Telling which entities of separately built worlds are the same.
#pragma once

#include "diff/revision.hpp"

namespace stele::detail {

/// A world, and the key of each entity that has one.
struct KeyedWorld {
    Snapshot snapshot;
    std::unordered_map<std::string, Entity> by_key{};
    std::set<Entity> keyed{};
};

/// That each `TYPE.FIELD` is a component's field in at least one of the worlds.
Result<void> check_keys(const std::vector<std::string>& keys,
                        std::initializer_list<const Snapshot*> worlds);

/// `role` names the world in an error.
Result<KeyedWorld> read_keys(const Snapshot& snapshot, const std::vector<std::string>& keys,
                             std::string_view role);

/// `world` with the ids that its entities have in the first of `known` that has them. The others
/// get ids that are alive in none of those, and with `own_slots`, slots that none of those uses.
Result<KeyedWorld> adopt_ids(KeyedWorld world, const std::vector<const KeyedWorld*>& known,
                             bool own_slots = false);

} // namespace stele::detail
