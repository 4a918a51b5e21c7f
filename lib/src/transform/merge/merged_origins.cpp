// Taking origins through a merge's renumbering, and into its result.
#include "transform/merge/identity.hpp"

#include "snapshot/index/origins.hpp"

namespace stele::detail {
namespace {

/// What a merge of the same branch has to recognise later: the entities that only theirs has or
/// that it has spawned afresh, and any whose id another entity has had too.
Entities worth_recording(FunctionRef<bool(Entity)> stays, const Three<Snapshot>& worlds) {
    const Origins& ours = *carried_origins(worlds.ours);
    const Origins& theirs = *carried_origins(worlds.theirs);
    Entities found;
    for (const Origins* side : {&ours, &theirs}) {
        for (const OriginEntry& entry : side->entries) {
            found.insert(found.end(), {entry.id, entry.origin.id});
        }
    }
    each_stretch<2>({ours.ranges, theirs.ranges},
                    [&](std::uint32_t first, std::uint32_t end, const auto& here) {
                        const auto [own, other] = here;
                        if (other == nullptr ||
                            (own != nullptr && own->at(first).key() == other->at(first).key())) {
                            return;
                        }
                        for (std::uint32_t slot = first; slot < end; ++slot) {
                            const Entity id = other->at(slot).id;
                            if (!worlds.base.alive(id) || !worlds.ours.alive(id) ||
                                (own != nullptr && own->spawned && other->spawned)) {
                                found.push_back(id);
                            }
                        }
                    });
    std::erase_if(found, [&](Entity id) { return !stays(id) || !worlds.theirs.alive(id); });
    std::ranges::sort(found);
    found.erase(std::unique(found.begin(), found.end()), found.end());
    return found;
}

} // namespace

Snapshot with_moved_origins(const Snapshot& world, const Snapshot& before, const IdMap& ids) {
    const Origins& old = *carried_origins(before);
    Origins moved{.erased = old.erased};
    std::vector<std::uint32_t> slots;
    for (const auto& [from, to] : ids) {
        if (from == to || !before.alive(from)) continue;
        slots.push_back(from.index());
        for (const Origin& origin : old.of(from)) moved.entries.push_back({to, origin});
    }
    for (const auto& [id, origin, despawned] : old.entries) {
        if (despawned || mapped(ids, id) == id) {
            moved.entries.push_back({before.alive(id) ? id : mapped(ids, id), origin, despawned});
        }
    }
    const OriginRanges vacated = single_slots(std::move(slots));
    each_stretch<2>(
        {old.ranges, vacated}, [&](std::uint32_t first, std::uint32_t end, const auto& here) {
            if (here[0] == nullptr || here[1] != nullptr) return;
            const Origin origin = here[0]->at(first);
            moved.ranges.push_back({origin.id, end - first, origin.spawned, origin.stamp});
        });
    moved.sort();
    return with_origins(world, std::make_shared<const Origins>(std::move(moved)));
}

Result<void> renumber_with_origins(Snapshot& world, const IdMap& ids) {
    if (ids.empty()) return {};
    const Snapshot before = world;
    STELE_TRY(renumber(world, ids));
    world = with_moved_origins(world, before, ids);
    return {};
}

Snapshot with_merged_origins(const Snapshot& merged, FunctionRef<bool(Entity)> stays,
                             const Three<Snapshot>& worlds, const MergeOptions& options) {
    const Origins& ours = *carried_origins(worlds.ours);
    const Origins& theirs = *carried_origins(worlds.theirs);
    Origins all = ours;
    for (const Entity id : worth_recording(stays, worlds)) {
        const bool in_ours = worlds.ours.alive(id);
        if (in_ours && !options.keys.empty()) continue;
        const OriginList own = in_ours ? ours.of(id) : OriginList();
        for (const Origin& origin : own) all.entries.push_back({id, origin});
        OriginList other = theirs.of(id);
        // Identical spawns are kept once, and that one is both of them from now on.
        other[0].spawned = other[0].spawned || (in_ours && !worlds.base.alive(id));
        // History could not tell a line that is brought back from one that was left by hand.
        if (ours.is_erased(other[0])) other.push_back({merged.hash(), id, true});
        for (const Origin& origin : other) all.entries.push_back({id, origin});
    }
    for (const auto& [id, origin, despawned] : theirs.entries) {
        if (despawned || (!origin.spawned && !stays(id) && options.keys.empty())) {
            all.entries.push_back({id, origin, true});
        }
    }
    all.sort();
    return settle_origins(merged, all);
}

} // namespace stele::detail
