// Changing relations. Each sample starts from a new world.
#include "ours.hpp"
#include "peer.hpp"
#include "rows.hpp"

namespace bench {

namespace {

Measured change(const Setup& setup, bool with_likes, const std::function<void(Ours&)>& ours,
                const std::function<void(Peer&)>& theirs) {
    return compare(
        setup,
        [&] {
            Ours side(setup.entities, with_likes);
            return Sample{time([&] { ours(side); }), digest(side.world)};
        },
        [&] {
            Peer side(setup.entities, with_likes);
            return Sample{time([&] { theirs(side); }), digest(side)};
        });
}

// The worlds are new, so an entity's handle follows from its number.
stele::Entity our_handle(std::size_t i) { return {static_cast<std::uint32_t>(i + 1), 0}; }
Id their_handle(std::size_t i) { return static_cast<Id>(i); }

Measured add_pairs(const Setup& setup) {
    const std::vector<Liking> pairs = likings(setup.entities);
    return change(
        setup, false,
        [&](Ours& ours) {
            auto likes = ours.world.relation<Likes>();
            for (const auto& [source, target, amount] : pairs) {
                likes.add(our_handle(source), our_handle(target), {amount});
            }
        },
        [&](Peer& peer) {
            for (const auto& [source, target, amount] : pairs) {
                peer.like(their_handle(source), their_handle(target), amount);
            }
        });
}

Measured remove_pairs(const Setup& setup) {
    const std::vector<Liking> pairs = likings(setup.entities);
    return change(
        setup, true,
        [&](Ours& ours) {
            auto likes = ours.world.relation<Likes>();
            for (const Liking& pair : pairs) {
                likes.remove(our_handle(pair.source), our_handle(pair.target));
            }
        },
        [&](Peer& peer) {
            for (const Liking& pair : pairs) {
                peer.unlike(their_handle(pair.source), their_handle(pair.target));
            }
        });
}

/// Every fifth child goes to a random root.
Measured reparent(const Setup& setup) {
    std::vector<std::pair<std::size_t, std::size_t>> moves;
    for (std::size_t i = 1; i < setup.entities; i += 10) {
        moves.emplace_back(i, 2 * below(setup.entities / 32, mix(i, 20)));
    }
    return change(
        setup, true,
        [&](Ours& ours) {
            auto child_of = ours.world.relation<ChildOf>();
            for (const auto& [child, parent] : moves) {
                child_of.add(our_handle(child), our_handle(parent));
            }
        },
        [&](Peer& peer) {
            for (const auto& [child, parent] : moves) {
                peer.set_parent(their_handle(child), their_handle(parent));
            }
        });
}

/// The roots that have children go, and with them every odd entity.
Measured cascade(const Setup& setup) {
    std::vector<stele::Entity> our_roots;
    std::vector<Id> their_roots;
    for (std::size_t i = 0; i <= parent_of(setup.entities - 1); i += 2) {
        our_roots.push_back(our_handle(i));
        their_roots.push_back(their_handle(i));
    }
    return change(
        setup, true,
        [&](Ours& ours) {
            for (const stele::Entity root : our_roots) ours.world.despawn(root);
        },
        [&](Peer& peer) { peer.destroy_trees(their_roots); });
}

} // namespace

Rows pair_rows() {
    return {
        {"Add pairs", "EnTT", 1 / 1.5, add_pairs},
        {"Remove pairs", "EnTT", 1 / 1.5, remove_pairs},
        {"Re-parent", "EnTT", 1 / 1.5, reparent},
        {"Cascade over half the world", "EnTT", 1 / 2.0, cascade},
    };
}

} // namespace bench
