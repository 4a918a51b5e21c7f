#include "peer.hpp"

namespace bench {

namespace {

template <class... Ts> std::uint64_t digest_storages(const Registry& registry) {
    std::uint64_t sum = 0;
    (registry.view<Ts>().each([&](Id id, const Ts& value) { sum += digest(number(id), value); }),
     ...);
    return sum;
}

} // namespace

Peer::Peer(std::size_t entities, bool with_likes) : ids(entities) {
    registry.create(ids.begin(), ids.end());
    for (std::size_t i = 0; i < entities; ++i) {
        positions.emplace(ids[i], position_of(i));
        if (moves(i)) velocities.emplace(ids[i], velocity_of(i));
        if (has_health(i)) registry.emplace<Health>(ids[i], health_of(i));
        if (has_name(i)) registry.emplace<Name>(ids[i], name_of(i));
        if (has_parent(i)) set_parent(ids[i], ids[parent_of(i)]);
    }
    if (!with_likes) return;
    for (const Liking& pair : likings(entities)) {
        like(ids[pair.source], ids[pair.target], pair.amount);
    }
}

void Peer::destroy_trees(const std::vector<Id>& roots) {
    std::vector<Id> victims;
    for (const Id root : roots) {
        if (parents.contains(root)) leave_parent(parents.get(root));
        // All the siblings go, so none has to be unlinked.
        victims.assign(1, root);
        for (std::size_t done = 0; done < victims.size(); ++done) {
            const Id id = victims[done];
            Id child = children.contains(id) ? children.get(id).first : Id(entt::null);
            for (; child != entt::null; child = parents.get(child).next) victims.push_back(child);
            if (liked.contains(id)) {
                for (const Liked& pair : liked.get(id).items) forget_fan(pair.target, id);
            }
            if (!fans.contains(id)) continue;
            for (const Id fan : std::exchange(fans.get(id).items, {})) {
                std::vector<Liked>& items = liked.get(fan).items;
                drop(items, std::ranges::find(items, id, &Liked::target));
            }
        }
        registry.destroy(victims.begin(), victims.end());
    }
}

std::uint64_t digest(Peer& peer) {
    std::uint64_t sum =
        digest_storages<Position, Velocity, Health, Name, Burning, Bag>(peer.registry);
    for (const auto [id, link] : peer.parents.each()) {
        sum += digest(number(id), parent_end, number(link.parent));
    }
    for (const auto [id, list] : peer.children.each()) {
        for (Id child = list.first; child != entt::null; child = peer.parents.get(child).next) {
            sum += digest(number(id), child_end, number(child));
        }
    }
    for (const auto [id, list] : peer.liked.each()) {
        for (const Liked& pair : list.items) {
            sum += digest(number(id), liked_end, number(pair.target), pair.amount);
        }
    }
    for (const auto [id, list] : peer.fans.each()) {
        for (const Id fan : list.items) sum += digest(number(id), fan_end, number(fan));
    }
    return sum;
}

} // namespace bench
