#include "snapshot/index/snapshot_index.hpp"
#include "transform/merge/steps.hpp"

namespace stele::detail {
namespace {

/// For a spawn of theirs, the only one of ours with which it shares a trait that no other spawn
/// has. A string must also be one that the base lacks.
std::map<Entity, Entity> lookalikes(const Three<Snapshot>& worlds) {
    std::unordered_map<std::string, Three<Entities>> holders;
    for (const Side side : both_sides) {
        for (const Entity spawn : spawns_of(worlds.base, worlds[side])) {
            for (std::string& trait : traits_of(worlds[side], spawn)) {
                holders[std::move(trait)][side].push_back(spawn);
            }
        }
    }
    std::erase_if(holders, [](const auto& entry) {
        return entry.second.ours.size() != 1 || entry.second.theirs.size() != 1;
    });
    for (const Entity entity : holders.empty() ? Entities() : worlds.base.entities()) {
        for (const std::string& trait : traits_of(worlds.base, entity)) {
            if (is_string_trait(trait)) holders.erase(trait);
        }
    }
    Three<std::map<Entity, std::set<Entity>>> offers;
    for (const auto& [trait, spawns] : holders) {
        for (const Side side : both_sides) {
            offers[side][spawns[side][0]].insert(spawns[other_than(side)][0]);
        }
    }
    std::map<Entity, Entity> found;
    for (const auto& [spawn, own] : offers.theirs) {
        if (own.size() == 1 && offers.ours[*own.begin()].size() == 1) {
            found.emplace(spawn, *own.begin());
        }
    }
    return found;
}

bool are_one(Entity ours, Entity theirs, ConflictLog& conflicts) {
    return Side::ours == conflicts.decide(between(
                             {.kind = Conflict::Kind::identity,
                              .entity = ours,
                              .problem = cat(conflicts.address(ours), " of ours and ",
                                             conflicts.address(theirs, Side::theirs),
                                             " of theirs are both new, and may be one entity "
                                             "that an earlier merge renumbered"),
                              .if_ours = "they are one, and where they differ is decided next",
                              .if_theirs = "they are two, and both stay"},
                             {std::nullopt, ours, theirs}));
}

} // namespace

Result<std::set<Entity>> follow_spawns(Three<Snapshot>& worlds, ConflictLog& conflicts) {
    std::set<Entity> united;
    const std::map<Entity, Entity> alike = lookalikes(worlds);
    if (alike.empty()) return united;
    const SlotIndex& slots = index_of(worlds.theirs).slots;
    std::map<Entity, Entity> ids;
    for (const auto& [theirs, ours] : alike) {
        // An earlier merge chose a slot that was free on every side.
        if (theirs.index() == ours.index() || worlds.base.alive(slots.entity_in(ours.index())) ||
            past_dead_handles(worlds.theirs, ours.index()) > ours.generation()) {
            continue;
        }
        const bool equal = traits_of(worlds.ours, ours) == traits_of(worlds.theirs, theirs);
        if (!equal && !are_one(ours, theirs, conflicts)) continue;
        if (!equal) united.insert(ours);
        ids.emplace(theirs, ours);
    }
    FreshIds fresh({worlds.base, worlds.ours, worlds.theirs});
    for (const auto& [theirs, ours] : std::map(ids)) {
        const Entity holder = slots.entity_in(ours.index());
        if (holder && !ids.contains(holder)) ids.emplace(holder, fresh.take());
    }
    for (const auto& [from, to] : ids) {
        conflicts.renumbered(Side::theirs, from, to);
        if (!worlds.ours.alive(to)) {
            conflicts.notice(cat(conflicts.name(from, Side::theirs), " of theirs is now ", to,
                                 ", since ours uses its slot"));
        }
    }
    conflicts.settle_ids();
    STELE_TRY(renumber(worlds.theirs, IdMap(ids.begin(), ids.end())));
    return united;
}

} // namespace stele::detail
