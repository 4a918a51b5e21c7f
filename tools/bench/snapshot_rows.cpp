// What snapshots cost a running game: pauses, hashes and rollback. Each tick spawns one entity,
// which ends the references of the tick before, except in the row that says otherwise.
#include "ours.hpp"
#include "peer_archive.hpp"
#include "rows.hpp"

namespace bench {

struct Map {
    stele::Paged<std::uint32_t> cells;
};
STELE_FIELDS(Map, cells);

namespace {

struct Twins {
    explicit Twins(std::size_t entities) : ours(entities), peer(entities) {}

    void move_ours(std::size_t i) { ours.world.edit<Position>(ours.ids[i])->x += 1; }
    void move_theirs(std::size_t i) { peer.positions.get(peer.ids[i]).x += 1; }
    void spawn_ours() { ours.world.spawn(Position{}); }
    void spawn_theirs() { peer.positions.emplace(peer.registry.create(), Position{}); }

    Ours ours;
    Peer peer;
    Archive archive;
};

std::uint64_t digest_restored(const stele::Snapshot& snapshot) {
    stele::World world(reference_schema());
    must(world.restore(snapshot));
    return digest(world);
}

enum class Spawns : std::uint8_t { one_a_tick, none };

/// `pause` takes its own time, after `moved` neighbours have moved. A tick long before has handed
/// out every `Position` for writing.
Measured against_whole_save(const Setup& setup, std::size_t moved, Spawns spawns,
                            const std::function<Sample(stele::World&)>& pause) {
    Twins twins(setup.entities);
    twins.ours.world.query<Position>().each([](Position&) {});
    (void)twins.ours.world.snapshot();
    return compare(
        setup,
        [&] {
            if (spawns == Spawns::one_a_tick) twins.spawn_ours();
            for (std::size_t i = 0; i < moved; ++i) twins.move_ours(i);
            return pause(twins.ours.world);
        },
        [&] {
            if (spawns == Spawns::one_a_tick) twins.spawn_theirs();
            for (std::size_t i = 0; i < moved; ++i) twins.move_theirs(i);
            return Sample{time([&] { twins.archive.save(twins.peer, setup.folder / "world.zst"); }),
                          digest(twins.peer)};
        });
}

/// The snapshot before is still held, as by a journal or a ring.
Measured snapshot_pause(const Setup& setup, std::size_t moved, Spawns spawns = Spawns::one_a_tick) {
    stele::Snapshot held;
    return against_whole_save(setup, moved, spawns, [&](stele::World& world) {
        stele::Snapshot taken;
        const double pause = time([&] { taken = world.snapshot(); });
        held = taken;
        return Sample{pause, digest_restored(taken)};
    });
}

Measured background_pause(const Setup& setup) {
    stele::SaveSlots slots(setup.folder / "slots");
    return against_whole_save(
        setup, setup.entities / 100, Spawns::one_a_tick, [&](stele::World& world) {
            const double pause = time([&] { slots.save_in_background("auto", world); });
            must(slots.finish());
            const stele::Snapshot saved = must(slots.load("auto")).snapshot;
            return Sample{pause, digest_restored(saved)};
        });
}

Measured one_cell(const Setup& setup) {
    constexpr std::size_t cells = std::size_t{1024} * 1024;
    stele::Schema schema;
    schema.component<Map>("Map");
    std::vector<std::uint32_t> tiles(cells);
    for (std::size_t i = 0; i < cells; ++i) tiles[i] = static_cast<std::uint32_t>(mix(i) % 64);
    stele::World world(schema);
    const stele::Entity level = world.spawn(Map{stele::Paged(tiles)});
    std::size_t edits = 0;
    return compare(
        setup,
        [&] {
            Sample sample;
            sample.amount = time_each(100, [&] {
                world.spawn();
                const std::size_t cell = below(cells, mix(++edits));
                world.edit<Map>(level)->cells.edit(cell) = ++tiles[cell];
                sample.result = world.snapshot().hash();
            });
            return sample;
        },
        [&] {
            stele::World fresh(schema);
            fresh.spawn(Map{stele::Paged(tiles)});
            fresh.spawn_many(edits);
            std::uint64_t hash = 0;
            return Sample{time([&] { hash = fresh.snapshot().hash(); }), hash};
        });
}

/// In each tick a hundredth of the entities move, and change their vector if they have one.
template <class Spawn, class Change, class Hash>
double hash_ticks(std::size_t entities, std::size_t& tick, const Spawn& spawn, const Change& change,
                  const Hash& hash) {
    constexpr std::size_t ticks = 20;
    double total = 0;
    std::uint64_t last = hash();
    for (const std::size_t end = tick + ticks; tick < end; ++tick) {
        spawn();
        for (std::size_t k = 0; k < entities / 100; ++k) change(below(entities, mix(tick, k)));
        std::uint64_t now = 0;
        total += time([&] { now = hash(); });
        require(std::exchange(last, now) != now, "a hash missed a change");
    }
    return total / ticks;
}

Measured hash_every_tick(const Setup& setup) {
    const std::size_t entities = setup.entities / 10;
    Twins twins(entities);
    stele::World& world = twins.ours.world;
    Storage<Bag>& bags = twins.peer.registry.storage<Bag>();
    for (std::size_t i = 5; i < entities; i += 10) {
        const Bag bag{std::vector<std::uint32_t>(1 + below(8, mix(i, 30)), 7)};
        world.add(twins.ours.ids[i], bag);
        bags.emplace(twins.peer.ids[i], bag);
    }
    const auto change_ours = [&](std::size_t i) {
        twins.move_ours(i);
        if (i % 10 == 5) ++world.edit<Bag>(twins.ours.ids[i])->items[0];
    };
    const auto change_theirs = [&](std::size_t i) {
        twins.move_theirs(i);
        if (i % 10 == 5) ++bags.get(twins.peer.ids[i]).items[0];
    };
    const auto our_hash = [&] { return world.snapshot().hash(); };
    const auto their_hash = [&] { return twins.archive.hash(twins.peer); };
    std::array<std::size_t, 2> ticks{};
    return compare(
        setup,
        [&] {
            return Sample{
                hash_ticks(
                    entities, ticks[0], [&] { twins.spawn_ours(); }, change_ours, our_hash),
                digest(world)};
        },
        [&] {
            return Sample{
                hash_ticks(
                    entities, ticks[1], [&] { twins.spawn_theirs(); }, change_theirs, their_hash),
                digest(twins.peer)};
        });
}

/// Keeping a tick and going back to it are timed. A tick that stands comes between two that do not.
template <class Spawn, class Move, class Keep, class Back>
double roll_back(std::size_t entities, const Spawn& spawn, const Move& move, const Keep& keep,
                 const Back& back) {
    constexpr std::size_t rounds = 20;
    const auto play = [&](std::size_t tick) {
        spawn();
        for (std::size_t k = 0; k < entities / 10; ++k) move(below(entities, mix(tick, k)));
    };
    double total = 0;
    for (std::size_t round = 0; round < rounds; ++round) {
        play(round);
        total += time(keep);
        play(rounds + round);
        total += time(back);
    }
    return total / rounds;
}

Measured rollback(const Setup& setup) {
    const std::size_t entities = setup.entities / 100;
    Twins twins(entities);
    stele::World& world = twins.ours.world;
    stele::Snapshot kept;
    const auto reload = [&] { twins.archive.reload(twins.peer); };
    return compare(
        setup,
        [&] {
            return Sample{roll_back(
                              entities, [&] { twins.spawn_ours(); },
                              [&](std::size_t i) { twins.move_ours(i); },
                              [&] { kept = world.snapshot(); }, [&] { must(world.restore(kept)); }),
                          digest(world)};
        },
        [&] {
            return Sample{roll_back(
                              entities, [&] { twins.spawn_theirs(); },
                              [&](std::size_t i) { twins.move_theirs(i); },
                              [&] { twins.archive.write(twins.peer); }, reload),
                          digest(twins.peer)};
        });
}

} // namespace

Rows snapshot_rows() {
    return {
        {"Snapshot, all moved", "EnTT's save", 0.02,
         [](const Setup& setup) { return snapshot_pause(setup, setup.entities); }},
        {"Snapshot, 1% moved", "EnTT's save", 0.002,
         [](const Setup& setup) { return snapshot_pause(setup, setup.entities / 100); }},
        {"Snapshot, idle", "EnTT's save", 0.0005,
         [](const Setup& setup) { return snapshot_pause(setup, 0); }},
        {"Snapshot, 1% moved, no structural change", "EnTT's save", 0,
         [](const Setup& setup) {
             return snapshot_pause(setup, setup.entities / 100, Spawns::none);
         }},
        {"Pause for a background save", "EnTT's save", 0.05, background_pause},
        {"Snapshot, one cell of a map", "the whole map", 0.01, one_cell},
        {"Hash every tick", "EnTT and XXH3", 0.33, hash_every_tick},
        {"Roll back one tick", "EnTT", 0.05, rollback},
    };
}

} // namespace bench
