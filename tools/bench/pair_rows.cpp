// Changing relations. Each sample starts from a new world.
#include "ours.hpp"
#include "peer.hpp"
#include "rows.hpp"

namespace bench {

namespace {

Measured change(const Setup& setup, bool with_likes, const std::function<void(Ours&)>& ours,
                const std::function<void(Peer&)>& theirs, const std::string& likes_aspect = "") {
    return compare(
        setup,
        [&] {
            Ours side(setup.entities, with_likes, "", likes_aspect);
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

enum class Calls : std::uint8_t { one_at_a_time, one_for_all };

Measured add_pairs(const Setup& setup, Calls calls, const std::string& aspect) {
    const std::vector<Liking> pairs = likings(setup.entities);
    std::vector<stele::PairWithPayload<Likes>> all;
    all.reserve(pairs.size());
    for (const auto& [source, target, amount] : pairs) {
        all.push_back({our_handle(source), our_handle(target), {amount}});
    }
    return change(
        setup, false,
        [&](Ours& ours) {
            auto likes = ours.world.relation<Likes>();
            if (calls == Calls::one_for_all) return void(likes.add_many(all));
            for (const auto& [source, target, amount] : pairs) {
                likes.add(our_handle(source), our_handle(target), {amount});
            }
        },
        [&](Peer& peer) {
            for (const auto& [source, target, amount] : pairs) {
                peer.like(their_handle(source), their_handle(target), amount);
            }
        },
        aspect);
}

Measured remove_pairs(const Setup& setup, Calls calls, const std::string& aspect) {
    const std::vector<Liking> pairs = likings(setup.entities);
    std::vector<stele::PairEnds> all;
    all.reserve(pairs.size());
    for (const Liking& pair : pairs) {
        all.push_back({our_handle(pair.source), our_handle(pair.target)});
    }
    return change(
        setup, true,
        [&](Ours& ours) {
            auto likes = ours.world.relation<Likes>();
            if (calls == Calls::one_for_all) return void(likes.remove_many(all));
            for (const Liking& pair : pairs) {
                likes.remove(our_handle(pair.source), our_handle(pair.target));
            }
        },
        [&](Peer& peer) {
            for (const Liking& pair : pairs) {
                peer.unlike(their_handle(pair.source), their_handle(pair.target));
            }
        },
        aspect);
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

/// One pair for each thousand slots. Its memory is only what those pairs add.
Measured lone_pairs(const Setup& setup) {
    keep_freed_memory(false);
    stele::World world(reference_schema());
    const std::vector<stele::Entity> ids = world.spawn_many(setup.entities);
    auto likes = world.relation<Likes>();
    likes.add(ids[0], ids[1], {1});
    const double before = resident_bytes();
    const double taken = time([&] {
        for (std::size_t i = 1000; i < ids.size(); i += 1000) likes.add(ids[i], ids[i - 500], {1});
    });
    return {taken, 0, resident_bytes() - before};
}

} // namespace

Rows pair_rows() {
    const auto with = [](auto measure, Calls calls, const char* aspect) {
        return [=](const Setup& setup) { return measure(setup, calls, aspect); };
    };
    const Calls singly = Calls::one_at_a_time;
    const Calls together = Calls::one_for_all;
    const char* own = stele::own_aspect;
    return {
        {"Add pairs", "EnTT", 0.9, with(add_pairs, singly, "")},
        {"Add pairs, own aspect", "EnTT", 0.9, with(add_pairs, singly, own)},
        {"Add pairs in one call", "EnTT", 0.5, with(add_pairs, together, "")},
        {"Add pairs in one call, own aspect", "EnTT", 0.5, with(add_pairs, together, own)},
        {"Remove pairs", "EnTT", 1, with(remove_pairs, singly, "")},
        {"Remove pairs, own aspect", "EnTT", 1, with(remove_pairs, singly, own)},
        {"Remove pairs in one call", "EnTT", 0.5, with(remove_pairs, together, "")},
        {"Remove pairs in one call, own aspect", "EnTT", 0.5, with(remove_pairs, together, own)},
        {"Re-parent", "EnTT", 0.67, reparent},
        {"Cascade over half the world", "EnTT", 0.5, cascade},
        {"Growth: pairs with no other near them", "", 0, lone_pairs},
    };
}

} // namespace bench
