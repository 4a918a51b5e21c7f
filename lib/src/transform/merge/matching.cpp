#include "transform/merge/matching.hpp"

#include <set>

namespace stele::detail {
namespace {

constexpr std::array<InWorld, 3> three_worlds{&MatchGroup::base, &MatchGroup::ours,
                                              &MatchGroup::theirs};

template <class All> auto& part_for(All& all, InWorld world) {
    return world == &MatchGroup::base   ? all.base
           : world == &MatchGroup::ours ? all.ours
                                        : all.theirs;
}

OriginsRef with_stand_ins(const Snapshot& world, const Origins& base) {
    Origins origins = *carried_origins(world);
    std::vector<OriginEntry> more;
    for (const Entity entity : world.entities()) {
        const OriginList own = origins.of(entity);
        if (!base.is_erased(own[0])) continue;
        for (const Origin& origin : own) more.push_back({entity, origin});
        more.push_back({entity, {world.hash(), entity}});
    }
    origins.entries.insert(origins.entries.end(), more.begin(), more.end());
    origins.sort();
    return std::make_shared<const Origins>(std::move(origins));
}

/// The slots in which a world has entries, or had the entity of one.
OriginRanges slots_with_entries(const Three<OriginsRef>& origins) {
    std::vector<std::uint32_t> slots;
    for (const InWorld world : three_worlds) {
        for (const OriginEntry& entry : part_for(origins, world)->entries) {
            slots.push_back(entry.id.index());
            if (!entry.origin.is_migrated()) slots.push_back(entry.origin.id.index());
        }
    }
    return single_slots(std::move(slots));
}

/// A file that has kept the origins of spawns would not have lost just one.
bool can_be_same(const OriginRange* base, const OriginRange* side, bool has_spawns) {
    return base != nullptr && side != nullptr &&
           base->first.generation() == side->first.generation() &&
           (base->stamp == side->stamp || !base->spawned || (!side->spawned && !has_spawns));
}

bool keeps_first_id(const MatchMember& member) { return member.origins[0].id == member.id; }

} // namespace

Three<OriginsRef> origins_to_match(const Three<Snapshot>& worlds) {
    const Three<Snapshot> settled =
        worlds.map([](const Snapshot& world) { return settle_origins(world); });
    const Origins& base = *carried_origins(settled.base);
    return settled.map([&](const Snapshot& world) {
        return base.erased.empty() ? carried_origins(world) : with_stand_ins(world, base);
    });
}

Matching::Matching(const Three<OriginsRef>& origins, bool all, bool traced)
    : origins_(origins), has_spawns_(origins.map([&](const OriginsRef& one) {
          return !traced && std::ranges::any_of(one->ranges, &OriginRange::spawned);
      })) {
    const OriginRanges special = slots_with_entries(origins);
    const auto visit = [&](std::uint32_t first, std::uint32_t end, const auto& here) {
        const auto [base, ours, theirs, has_entries] = here;
        if (has_entries == nullptr && can_be_same(base, ours, has_spawns_.ours) &&
            can_be_same(base, theirs, has_spawns_.theirs)) {
            const bool agree = base->stamp == ours->stamp && base->stamp == theirs->stamp;
            for (const Side side : both_sides) {
                const bool same = base->stamp == (side == Side::ours ? ours : theirs)->stamp;
                if (!same) append_range(by_id_[side], {base->at(first).id, end - first});
                shares_origins_[side] = shares_origins_[side] || same;
            }
            if (agree || !all) return;
        }
        for (std::uint32_t slot = first; slot < end; ++slot) {
            for (std::size_t i = 0; i < three_worlds.size(); ++i) {
                add_members(three_worlds[i], *part_for(origins, three_worlds[i]), slot, here[i]);
            }
        }
    };
    each_stretch<4>({origins.base->ranges, origins.ours->ranges, origins.theirs->ranges, special},
                    visit);
    join_by_origin();
}

void Matching::add_members(InWorld world, const Origins& origins, std::uint32_t slot,
                           const OriginRange* range) {
    std::vector<MatchMember*>& own = part_for(of_world_, world);
    const std::size_t start = own.size();
    const auto add = [&](const OriginEntry& entry) {
        const auto known =
            std::ranges::find_if(std::span(own).subspan(start), [&](const MatchMember* member) {
                return member->id == entry.id && member->despawned == entry.despawned;
            });
        if (known != std::span(own).subspan(start).end()) {
            return (*known)->origins.push_back(entry.origin);
        }
        MatchGroup& group = groups_.emplace_back();
        group.*world =
            &members_.emplace_back(MatchMember{entry.id, entry.despawned, {entry.origin}, &group});
        own.push_back(group.*world);
    };
    for (auto entry =
             std::ranges::lower_bound(origins.entries, Entity(slot, 0), {}, &OriginEntry::id);
         entry != origins.entries.end() && entry->id.index() == slot; ++entry) {
        add(*entry);
    }
    if (range != nullptr && std::ranges::none_of(std::span(own).subspan(start), lives)) {
        add({range->at(slot).id, range->at(slot)});
    }
}

void Matching::join_by_origin() {
    struct Claim {
        std::pair<std::uint64_t, Entity> origin;
        bool is_main;
        MatchMember* member;
    };
    std::vector<Claim> all;
    for (MatchMember& member : members_) {
        for (const Origin& origin : member.origins) {
            // Each side can have used the id of an erased one for an entity of its own.
            if (origins_.base->is_erased(origin)) continue;
            all.push_back({origin.key(), &origin == member.origins.data(), &member});
        }
    }
    std::ranges::stable_sort(all, {}, &Claim::origin);
    // The living go first, and of those the ones whose main origins agree.
    const auto rank = [](const Claim& one) {
        return one.member->despawned ? 2 : one.is_main ? 0 : 1;
    };
    for (int pass = 0; pass <= 2; ++pass) {
        const Claim* last = nullptr;
        for (const Claim& one : all) {
            if (rank(one) > pass) continue;
            if (last == nullptr || last->origin != one.origin) last = &one;
            join(*last->member, *one.member);
        }
    }
}

MatchMember* Matching::find(InWorld world, Entity id) const {
    const auto in_slot =
        std::ranges::equal_range(part_for(of_world_, world), id.index(), {},
                                 [](const MatchMember* member) { return member->id.index(); });
    const auto found = std::ranges::find_if(in_slot, lives);
    return found != in_slot.end() && (*found)->id == id ? *found : nullptr;
}

bool Matching::can_join(const MatchMember& one, const MatchMember& other) {
    return std::ranges::none_of(three_worlds, [&](InWorld world) {
        return one.group->*world != nullptr && other.group->*world != nullptr;
    });
}

void Matching::join(MatchMember& one, MatchMember& other) {
    if (!can_join(one, other)) return;
    const MatchGroup joining = std::exchange(*other.group, {});
    for (const InWorld world : three_worlds) {
        if (joining.*world == nullptr) continue;
        one.group->*world = joining.*world;
        (joining.*world)->group = one.group;
    }
}

std::vector<OpenMatch> Matching::open_matches(Side side) const {
    using Holder = std::pair<Entity, MatchMember*>;
    std::vector<Holder> by_first_id;
    for (MatchMember* member : of_world_[side]) {
        if (member->group->base != nullptr) continue;
        for (const Origin& origin : member->origins) by_first_id.emplace_back(origin.id, member);
    }
    std::ranges::stable_sort(by_first_id, {}, &Holder::first);
    std::vector<OpenMatch> open;
    std::map<const MatchMember*, std::size_t> claims;
    for (MatchMember* base : of_world_.base) {
        if (base->despawned || base->group->*in_side(side) != nullptr) continue;
        std::vector<MatchMember*> candidates;
        const auto add_holders = [&](Entity id) {
            for (auto at = std::ranges::lower_bound(by_first_id, id, {}, &Holder::first);
                 at != by_first_id.end() && at->first == id; ++at) {
                MatchMember* other = at->second;
                if ((base->was_found() || other->was_found()) && can_join(*base, *other) &&
                    std::ranges::find(candidates, other) == candidates.end()) {
                    candidates.push_back(other);
                    ++claims[other];
                }
            }
        };
        add_holders(base->id);
        for (const Origin& origin : base->origins) {
            if (origin.id != base->id) add_holders(origin.id);
        }
        if (!candidates.empty()) open.push_back({base, std::move(candidates)});
    }
    for (OpenMatch& match : open) {
        const MatchMember& first = *match.candidates[0];
        match.sure = match.candidates.size() == 1 && claims[&first] == 1 &&
                     (first.id == match.base->id || first.origins[0].is_migrated()) &&
                     (match.base->was_found() || !has_spawns_[side]);
    }
    return open;
}

std::vector<OpenMatch> Matching::replaced(Side side) const {
    std::vector<OpenMatch> found;
    for (MatchMember* base : of_world_.base) {
        if (base->despawned || base->was_found()) continue;
        MatchMember* other = find(in_side(side), base->id);
        if (other != nullptr && !other->was_found() && keeps_first_id(*base) &&
            keeps_first_id(*other) && can_join(*base, *other)) {
            found.push_back({base, {other}});
        }
    }
    return found;
}

bool Matching::shares_origins(Side side) const {
    return shares_origins_[side] ||
           std::ranges::any_of(of_world_[side], [](const MatchMember* member) {
               return lives(member->group->base);
           });
}

bool Matching::needs_history(FunctionRef<bool(Side, Entity)> is_touched) const {
    // One that has the same id and the same values as in the base is the same for all purposes.
    const auto is_open = [&](Side side) {
        std::set<const MatchMember*> unchanged;
        for (const OpenMatch& match : open_matches(side)) {
            if (!match.sure || is_touched(side, match.base->id)) return true;
            unchanged.insert(match.candidates[0]);
        }
        for (const OriginRange& range : by_id_[side]) {
            for (std::uint32_t slot = range.first.index(); slot < range.end(); ++slot) {
                if (is_touched(side, range.at(slot).id)) return true;
            }
        }
        return !replaced(side).empty() ||
               std::ranges::any_of(of_world_[side], [&](const MatchMember* member) {
                   return lives(member) && member->was_found() && member->group->base == nullptr &&
                          !unchanged.contains(member);
               });
    };
    return std::ranges::any_of(both_sides, is_open);
}

} // namespace stele::detail
