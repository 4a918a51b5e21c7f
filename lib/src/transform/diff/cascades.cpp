#include "transform/diff/compare.hpp"

#include <algorithm>
#include <iterator>
#include <set>

namespace stele::detail {

IdMap cascade_roots(const Snapshot& before, const Entities& despawned) {
    std::unordered_map<Entity, Entities> followers;
    std::set<Entity> following;
    for (const Entity entity : despawned) {
        for (const Declaration* type : before.types(entity)) {
            if (type->options.on_target_despawn != Cleanup::cascade) continue;
            for (const Pair& pair : before.pairs(type->name, entity)) {
                if (pair.target == entity || !std::ranges::binary_search(despawned, pair.target)) {
                    continue;
                }
                followers[pair.target].push_back(entity);
                following.insert(entity);
            }
        }
    }
    IdMap roots;
    const auto spread = [&](Entity root) {
        for (Entities open{root}; !open.empty();) {
            const Entity entity = open.back();
            open.pop_back();
            if (roots.emplace(entity, root).second) {
                std::ranges::copy(followers[entity], std::back_inserter(open));
            }
        }
    };
    for (const Entity entity : despawned) {
        if (!following.contains(entity)) spread(entity);
    }
    // What is left hangs on cycles, where any member will do.
    for (const Entity entity : despawned) spread(entity);
    return roots;
}

} // namespace stele::detail
