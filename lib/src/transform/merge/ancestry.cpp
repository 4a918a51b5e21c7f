#include "transform/merge/ancestry.hpp"

#include "snapshot/pages/hash.hpp"
#include "transform/diff/contents_hash.hpp"
#include "transform/merge/matching.hpp"

#include <set>

namespace stele::detail {
namespace {

/// The entities come by ascending index.
void add_traced(Origins& origins, Entity id, const OriginList& list) {
    if (list.size() == 1 && list[0].id == id) {
        return append_range(origins.ranges, {id, 1, list[0].spawned, list[0].stamp});
    }
    for (const Origin& origin : list) origins.entries.push_back({id, origin});
}

/// Branches can know what a migration spawned under other stamps, whatever their history.
Origin certain(Origin origin) {
    origin.spawned = origin.spawned || !origin.is_migrated();
    return origin;
}

/// A stamp for entities that a version adds by hand. It goes by what they are, so that it is the
/// same where that change was applied as text to another branch.
std::uint64_t stamp_of_additions(const Snapshot& version, const Entities& added) {
    std::vector<std::uint64_t> words;
    for (const Entity id : added) {
        words.insert(words.end(), {id.bits(), contents_hash(version, id)});
    }
    return hash_words(words);
}

} // namespace

std::optional<Origin> Ancestry::traced(const Origin& origin) const {
    if (origin.spawned) return std::nullopt;
    if (const auto known = first_of_.find(origin.key()); known != first_of_.end()) {
        return known->second;
    }
    const auto version = traced_.find(origin.stamp);
    const OriginList found =
        version == traced_.end() ? OriginList() : version->second->of(origin.id);
    return found.empty() ? std::nullopt : std::optional(found[0]);
}

void Ancestry::inherit(const Snapshot& version, const Snapshot& parent, SlotMap<Origin>& first) {
    const Origins& earlier = *traced_.at(parent.hash());
    const Matching matching(origins_to_match({parent, version, parent}), false);
    rebuilt_ = rebuilt_ || !matching.replaced(Side::ours).empty();
    for (const OpenMatch& match : matching.open_matches(Side::ours)) {
        const Origin& own = match.candidates[0]->origins[0];
        // One that an earlier version has under that origin is not this parent's, whatever its id.
        if (match.sure && !traced(own)) Matching::join(*match.base, *match.candidates[0]);
    }
    for (const MatchGroup& group : matching.groups()) {
        if (!lives(group.base) || lives(group.ours)) continue;
        const Entity id = group.base->id;
        for (const Entity known_as : {id, group.base->origins[0].id}) {
            removed_[{known_as, contents_hash(parent, id)}] = earlier.of(id).at(0);
        }
    }
    for (const Entity id : version.entities()) {
        const MatchMember* member = matching.find(&MatchGroup::ours, id);
        if (!first[id.index()].id && (member == nullptr || lives(member->group->base))) {
            first[id.index()] = earlier.of(member == nullptr ? id : member->group->base->id).at(0);
        }
    }
}

void Ancestry::settle_contested_ids(const Snapshot& merged, const Entities& unlisted,
                                    const Entities& added, std::span<const Snapshot> parents,
                                    SlotMap<Origin>& first) const {
    std::unordered_set<std::uint64_t> moved;
    for (const Entity id : added) moved.insert(contents_hash(merged, id));
    for (const Entity id : unlisted) {
        if (!parents[0].alive(id) || !parents[1].alive(id)) continue;
        const Origin second = traced_.at(parents[1].hash())->of(id).at(0);
        if (first.get(id.index()).key() == second.key()) continue;
        const std::uint64_t now = contents_hash(merged, id);
        const std::uint64_t earlier = contents_hash(parents[0], id);
        if (now != earlier && (now == contents_hash(parents[1], id) || moved.contains(earlier))) {
            first[id.index()] = second;
        }
    }
}

void Ancestry::inherit_by_contents(const Snapshot& merged, const Entities& added,
                                   const Snapshot& parent, SlotMap<Origin>& first) const {
    if (added.empty()) return;
    std::set<std::pair<std::uint64_t, Entity>> present;
    for (const Entity id : merged.entities()) present.insert(first.get(id.index()).key());
    const Origins& earlier = *traced_.at(parent.hash());
    std::map<std::uint64_t, std::array<Entities, 2>> alike;
    for (const Entity id : added) {
        if (!first.get(id.index()).id) alike[contents_hash(merged, id)][0].push_back(id);
    }
    for (const Entity id : parent.entities()) {
        if (!present.contains(earlier.of(id)[0].key())) {
            alike[contents_hash(parent, id)][1].push_back(id);
        }
    }
    for (const auto& [contents, ids] : alike) {
        if (ids[0].size() == 1 && ids[1].size() == 1) {
            first[ids[0][0].index()] = earlier.of(ids[1][0])[0];
        }
    }
}

SlotMap<Origin> Ancestry::first_origins(const Snapshot& version, const Origins& own,
                                        std::span<const Snapshot> parents) {
    SlotMap<Origin> first;
    if (parents.empty()) return first;
    for (const Snapshot& parent : parents) inherit(version, parent, first);
    Entities unlisted = version.entities();
    std::erase_if(unlisted, [&](Entity id) {
        const OriginList listed = own.of(id);
        const auto is_new = [&](const Origin& one) {
            return one.spawned && one.stamp == version.hash();
        };
        return listed.back().stamp != version.hash() || std::ranges::any_of(listed, is_new);
    });
    Entities added;
    std::ranges::copy_if(unlisted, std::back_inserter(added),
                         [&](Entity id) { return !first.get(id.index()).id; });
    if (parents.size() > 1) {
        settle_contested_ids(version, unlisted, added, parents, first);
        for (const Snapshot& parent : parents) inherit_by_contents(version, added, parent, first);
    }
    const std::uint64_t stamp = stamp_of_additions(version, added);
    for (const Entity id : added) {
        if (first[id.index()].id) continue;
        const auto back = removed_.find({own.of(id)[0].id, contents_hash(version, id)});
        first[id.index()] = back == removed_.end() ? Origin{stamp, id, true} : back->second;
    }
    return first;
}

void Ancestry::note_arrival(const Origin& origin, bool at_start) {
    if (origin.spawned || origin.is_migrated()) return;
    if (at_start) {
        found_at_start_[origin.id.index()] = origin.id;
    } else if (found_at_start_.get(origin.id.index()) == origin.id && !traced(origin) &&
               !stamps_.contains(origin.stamp)) {
        starts_too_late_ = true;
    }
}

void Ancestry::add(const Snapshot& version, std::span<const Snapshot> parents) {
    if (traced_.contains(version.hash())) return;
    if (!std::ranges::all_of(parents,
                             [&](const Snapshot& one) { return traced_.contains(one.hash()); })) {
        misuse("a merge's history has a version before one of its parents");
    }
    const OriginsRef own =
        origins_to_match({parents.empty() ? version : parents[0], version, version}).ours;
    const SlotMap<Origin> first = first_origins(version, *own, parents);
    const auto oldest = [&](const Origin& origin) {
        return certain(traced(origin).value_or(origin));
    };
    Origins origins;
    for (const Entity id : version.entities()) {
        const OriginList listed = own->of(id);
        if (!first.get(id.index()).id) note_arrival(listed[0], parents.empty());
        OriginList list{first.get(id.index()).id ? first.get(id.index()) : oldest(listed[0])};
        for (const Origin& origin : listed) {
            const bool is_of_history =
                origin.stamp == version.hash() || traced_.contains(origin.stamp);
            if (origin.key() == list[0].key() || (is_of_history && !origin.spawned)) continue;
            // It can be all that a branch outside this history knows the entity by.
            if (&origin != listed.data()) list.push_back(certain(origin));
            if (!origin.spawned && !stamps_.contains(origin.stamp)) {
                first_of_.emplace(origin.key(), list[0]);
            }
        }
        stamps_.insert(list[0].stamp);
        add_traced(origins, id, list);
    }
    for (const auto& [id, origin, despawned] : own->entries) {
        if (despawned) origins.entries.push_back({id, oldest(origin), true});
    }
    origins.sort();
    traced_.emplace(version.hash(), std::make_shared<const Origins>(std::move(origins)));
}

OriginsRef Ancestry::trace(const Snapshot& world, const Origins& own) const {
    if (const auto version = traced_.find(world.hash()); version != traced_.end()) {
        return version->second;
    }
    const auto oldest = [&](const Origin& origin) {
        const Origin found = traced(origin).value_or(origin);
        return stamps_.contains(found.stamp) ? certain(found) : found;
    };
    Origins origins;
    for (const Entity id : world.entities()) {
        OriginList list = own.of(id);
        std::ranges::transform(list, list.begin(), oldest);
        // One that history knows leaves nothing open.
        if (std::ranges::any_of(list, &Origin::spawned)) {
            std::erase_if(list, [](const Origin& origin) { return !origin.spawned; });
        }
        add_traced(origins, id, list);
    }
    for (const auto& [id, origin, despawned] : own.entries) {
        if (despawned) origins.entries.push_back({id, oldest(origin), true});
    }
    origins.sort();
    return std::make_shared<const Origins>(std::move(origins));
}

} // namespace stele::detail
