// Telling which entities of separately built worlds are the same.
#pragma once

#include "snapshot/edit/renumber.hpp"

#include <set>

namespace stele::detail {

/// A world, and the key of each entity that has one.
struct KeyedWorld {
    Snapshot snapshot;
    std::unordered_map<std::string, Entity> by_key{};
    std::set<Entity> keyed{};
    /// From those of its file, if it has adopted others.
    IdMap adopted{};
    /// With the ids of its file.
    Snapshot original = snapshot;
};

/// That each `TYPE.FIELD` is a component's field in at least one of the worlds.
Result<void> check_keys(const std::vector<std::string>& keys,
                        std::initializer_list<const Snapshot*> worlds);

/// `role` names the world in an error.
Result<KeyedWorld> read_keys(const Snapshot& snapshot, const std::vector<std::string>& keys,
                             std::string_view role);

/// Two of these count as equal, since the dead have no keys to tell them apart.
bool is_dead_handle(const std::optional<Value>& value, const Snapshot& world);

struct Adoption {
    /// Those that `known` lacks get slots that it does not use, and not just other ids.
    bool own_slots = false;
    /// Where else a key may be found. It has the ids of `known` for what both have.
    const KeyedWorld* sibling = nullptr;
};

/// `world` with the ids that its entities have in `known`. Sources that both files list by id, with
/// other ids in each, take the order that they have in `known` too.
Result<KeyedWorld> adopt_ids(KeyedWorld world, const KeyedWorld& known, const Adoption& how = {});

} // namespace stele::detail
