// What stele's bridge costs a game on EnTT, against EnTT's own snapshot. Both sides have a
// registry.
#include "peer_archive.hpp"
#include "rows.hpp"

#include <stele/entt.hpp>

template <> struct stele::Adapter<bench::Id> : stele::EnttAdapter<bench::Id> {};

namespace bench {

STELE_FIELDS(Parent, parent, previous, next);
STELE_FIELDS(Children, first, count);
STELE_FIELDS(Liked, target, amount);
STELE_FIELDS(LikedList, items);
STELE_FIELDS(FanList, items);

namespace {

struct Bridged {
    explicit Bridged(std::size_t entities) : peer(entities) {
        bridge.component<Position>("Position").component<Velocity>("Velocity");
        bridge.component<Health>("Health").component<Name>("Name").component<Parent>("Parent");
        bridge.component<Children>("Children").component<LikedList>("Liked");
        bridge.component<FanList>("Fans");
    }

    Peer peer;
    stele::EnttBridge<Registry> bridge{peer.registry};
};

/// One entity is created, and `moved` others move.
void play_tick(Peer& peer, std::size_t tick, std::size_t moved) {
    peer.positions.emplace(peer.registry.create(), Position{});
    for (std::size_t k = 0; k < moved; ++k) {
        peer.positions.get(peer.ids[below(peer.ids.size(), mix(tick, k))]).x += 1;
    }
}

/// `keep` is timed after each tick. So is `back`, if there is one, after a second tick that it
/// undoes.
Sample time_ticks(Peer& peer, std::size_t& tick, const std::function<void()>& keep,
                  const std::function<void()>& back = {}) {
    constexpr std::size_t rounds = 10;
    const std::size_t moved = peer.ids.size() / 10;
    double total = 0;
    for (std::size_t round = 0; round < rounds; ++round) {
        play_tick(peer, ++tick, moved);
        total += time(keep);
        if (!back) continue;
        play_tick(peer, ++tick, moved);
        total += time(back);
    }
    return {total / rounds, digest(peer)};
}

/// The snapshot before is still held, as by a journal or a ring.
Measured bridge_capture(const Setup& setup) {
    Bridged ours(setup.entities);
    Peer theirs(setup.entities);
    Archive archive;
    stele::Snapshot held;
    std::array<std::uint64_t, 2> hashes{};
    const auto note = [&](std::size_t side, std::uint64_t hash) {
        require(std::exchange(hashes.at(side), hash) != hash, "a hash missed a change");
    };
    std::array<std::size_t, 2> ticks{};
    return compare(
        setup,
        [&] {
            return time_ticks(ours.peer, ticks[0], [&] {
                held = ours.bridge.snapshot();
                note(0, held.hash());
            });
        },
        [&] { return time_ticks(theirs, ticks[1], [&] { note(1, archive.hash(theirs)); }); });
}

Measured bridge_rollback(const Setup& setup) {
    Bridged ours(setup.entities / 10);
    Peer theirs(setup.entities / 10);
    Archive archive;
    stele::Snapshot kept;
    std::array<std::size_t, 2> ticks{};
    return compare(
        setup,
        [&] {
            return time_ticks(
                ours.peer, ticks[0], [&] { kept = ours.bridge.snapshot(); },
                [&] { must(ours.bridge.restore(kept, {.keep_transient = true})); });
        },
        [&] {
            return time_ticks(
                theirs, ticks[1], [&] { archive.write(theirs); }, [&] { archive.reload(theirs); });
        });
}

} // namespace

Rows bridge_rows() {
    return {
        {"Bridge: snapshot and hash a registry", "EnTT and XXH3", 1, bridge_capture},
        {"Bridge: roll back one tick", "EnTT", 1, bridge_rollback},
    };
}

} // namespace bench
