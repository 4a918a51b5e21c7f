#include "diff/renumber.hpp"
#include "merge/follow.hpp"
#include "merge/traits.hpp"

#include <algorithm>

namespace stele::detail {
namespace {

Entities spawns_of(const Snapshot& base, const Snapshot& side) {
    Entities spawns = side.entities();
    std::erase_if(spawns, [&](Entity entity) { return base.alive(entity); });
    return spawns;
}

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

bool are_one(Entity ours, Entity theirs, Court& court) {
    return Side::ours ==
           court.decide(between({.kind = Conflict::Kind::identity,
                                 .entity = ours,
                                 .problem = cat(court.address(ours), " of ours and ",
                                                court.address(theirs, Side::theirs),
                                                " of theirs are both new, and may be one entity "
                                                "that an earlier merge renumbered"),
                                 .if_ours = "they are one, and where they differ is decided next",
                                 .if_theirs = "they are two, and both stay"},
                                {std::nullopt, ours, theirs}));
}

} // namespace

Result<std::set<Entity>> follow_spawns(Three<Snapshot>& worlds, Court& court) {
    std::set<Entity> united;
    const std::map<Entity, Entity> alike = lookalikes(worlds);
    if (alike.empty()) return united;
    const Three<Occupants> slots =
        worlds.map([](const Snapshot& world) { return Occupants(world); });
    std::map<Entity, Entity> ids;
    for (const auto& [theirs, ours] : alike) {
        // An earlier merge chose a slot that was free on every side.
        if (theirs.index() == ours.index() || worlds.base.alive(slots.theirs.in(ours.index())) ||
            slots.theirs.past_mentions(ours.index()) > ours.generation()) {
            continue;
        }
        const bool equal = traits_of(worlds.ours, ours) == traits_of(worlds.theirs, theirs);
        if (!equal && !are_one(ours, theirs, court)) continue;
        if (!equal) united.insert(ours);
        ids.emplace(theirs, ours);
    }
    FreshIds fresh({&slots.base, &slots.ours, &slots.theirs});
    for (const auto& [theirs, ours] : std::map(ids)) {
        const Entity tenant = slots.theirs.in(ours.index());
        if (tenant && !ids.contains(tenant)) ids.emplace(tenant, fresh.take());
    }
    for (const auto& [from, to] : ids) {
        court.renumbered(Side::theirs, from, to);
        if (!worlds.ours.alive(to)) {
            court.notice(cat(court.name(from, Side::theirs), " of theirs is now ", to,
                             ", since ours uses its slot"));
        }
    }
    court.settle_ids();
    STELE_TRY(renumber(worlds.theirs, IdMap(ids.begin(), ids.end())));
    return united;
}

} // namespace stele::detail
