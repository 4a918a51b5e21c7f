// Iterating, getting, adding, removing and spawning.
#include "ours.hpp"
#include "peer.hpp"
#include "rows.hpp"

#include <numeric>

namespace bench {

namespace {

constexpr auto advance = [](Position& p, const Velocity& v) {
    p.x += v.x;
    p.y += v.y;
    p.z += v.z;
};

Sample iterate_ours(const Setup& setup, stele::World& world) {
    const auto movers = world.query<Position, const Velocity>();
    Sample sample{time_each(passes(setup), [&] { movers.each(advance); })};
    movers.each([&](stele::Entity entity, const Position& p, const Velocity&) {
        sample.result += digest(number(entity), p);
    });
    return sample;
}

Measured iterate_against_arrays(const Setup& setup) {
    Ours ours(setup.entities);
    std::vector<Position> positions;
    std::vector<Velocity> velocities;
    for (std::size_t i = 0; i < setup.entities; i += 2) {
        positions.push_back(position_of(i));
        velocities.push_back(velocity_of(i));
    }
    const auto arrays = [&] {
        Sample sample{time_each(passes(setup), [&] {
            for (std::size_t i = 0; i < positions.size(); ++i) advance(positions[i], velocities[i]);
        })};
        for (std::size_t i = 0; i < positions.size(); ++i) {
            sample.result += digest(i * 2, positions[i]);
        }
        return sample;
    };
    return compare(
        setup, [&] { return iterate_ours(setup, ours.world); }, arrays);
}

Measured iterate_against_group(const Setup& setup) {
    Ours ours(setup.entities);
    Peer peer(setup.entities);
    const auto group = peer.registry.group<Position, Velocity>();
    // A group's members lead both storages, so their pages can be walked as arrays. That is about
    // twice as quick as `group.each`.
    const auto by_pages = [&] {
        constexpr std::size_t page_size = entt::component_traits<Position, Id>::page_size;
        for (std::size_t first = 0; first < group.size(); first += page_size) {
            Position* positions = peer.positions.raw()[first / page_size];
            const Velocity* velocities = peer.velocities.raw()[first / page_size];
            const std::size_t count = std::min(page_size, group.size() - first);
            for (std::size_t i = 0; i < count; ++i) advance(positions[i], velocities[i]);
        }
    };
    const auto grouped = [&] {
        Sample sample{time_each(passes(setup), by_pages)};
        for (const auto [id, p, v] : group.each()) sample.result += digest(number(id), p);
        return sample;
    };
    return compare(
        setup, [&] { return iterate_ours(setup, ours.world); }, grouped);
}

template <class Handle, class Get>
Sample get_all(const Setup& setup, const std::vector<Handle>& handles, const Get& get) {
    Sample sample;
    sample.amount = time_each(passes(setup), [&] {
        std::uint64_t sum = 0;
        for (const Handle handle : handles) sum += bits(get(handle).x);
        sample.result += sum;
    });
    return sample;
}

/// Both sides test whether the entity has the component.
Measured checked_get(const Setup& setup) {
    const Ours ours(setup.entities);
    const Peer peer(setup.entities);
    const auto our_picks = pick(ours.ids, setup.entities, 1);
    const auto their_picks = pick(peer.ids, setup.entities, 1);
    const auto our_get = [&](stele::Entity entity) {
        const auto* found = ours.world.get<Position>(entity);
        return found != nullptr ? *found : Position{};
    };
    const auto their_get = [&positions = peer.positions](Id id) {
        return positions.contains(id) ? positions.get(id) : Position{};
    };
    return compare(
        setup, [&] { return get_all(setup, our_picks, our_get); },
        [&] { return get_all(setup, their_picks, their_get); });
}

/// Neither side does, though stele's accessor still gives null for a dead handle.
Measured held_get(const Setup& setup) {
    const Ours ours(setup.entities);
    const Peer peer(setup.entities);
    const auto our_picks = pick(ours.ids, setup.entities, 1);
    const auto their_picks = pick(peer.ids, setup.entities, 1);
    const auto our_get = [positions = ours.world.accessor<Position>()](stele::Entity entity) {
        return *positions.get(entity);
    };
    const auto their_get = [&positions = peer.positions](Id id) { return positions.get(id); };
    return compare(
        setup, [&] { return get_all(setup, our_picks, our_get); },
        [&] { return get_all(setup, their_picks, their_get); });
}

/// On a tenth of the entities.
template <class World, class Handle, class Add, class Remove>
Sample add_and_remove(World& world, const std::vector<Handle>& ids, const Add& add,
                      const Remove& remove) {
    const std::span<const Handle> some(ids.data(), ids.size() / 10);
    const double adding = time([&] {
        for (const Handle handle : some) add(handle);
    });
    const std::uint64_t with = digest(world);
    const double removing = time([&] {
        for (const Handle handle : some) remove(handle);
    });
    return {adding + removing, mix(with, digest(world))};
}

/// With `held`, stele's side holds an accessor, as EnTT's always holds its storage.
Measured toggle(const Setup& setup, const std::string& aspect, bool held = false) {
    Ours ours(setup.entities, true, aspect);
    Peer peer(setup.entities);
    stele::World& world = ours.world;
    Storage<Burning>& burning = peer.registry.storage<Burning>();
    const Side by_world = [&] {
        return add_and_remove(
            world, ours.ids, [&](stele::Entity entity) { world.add(entity, Burning{2}); },
            [&](stele::Entity entity) { world.remove<Burning>(entity); });
    };
    const Side by_accessor = [&] {
        const auto accessor = world.accessor<Burning>();
        return add_and_remove(
            world, ours.ids, [=](stele::Entity entity) { accessor.add(entity, {2}); },
            [=](stele::Entity entity) { accessor.remove(entity); });
    };
    return compare(setup, held ? by_accessor : by_world, [&] {
        return add_and_remove(
            peer, peer.ids, [&](Id id) { burning.emplace(id, 2.0F); },
            [&](Id id) { burning.erase(id); });
    });
}

Measured spawn(const Setup& setup, void (*ours)(stele::World&, std::size_t),
               void (*theirs)(Peer&, std::size_t)) {
    return compare(
        setup,
        [&] {
            stele::World world(reference_schema());
            return Sample{time([&] { ours(world, setup.entities); }), digest(world)};
        },
        [&] {
            Peer peer(0);
            return Sample{time([&] { theirs(peer, setup.entities); }), digest(peer)};
        });
}

Measured spawn_one_by_one(const Setup& setup) {
    return spawn(
        setup,
        [](stele::World& world, std::size_t count) {
            for (std::size_t i = 0; i < count; ++i) {
                world.spawn(Position{static_cast<float>(i), 0, 0}, Velocity{1, 2, 3});
            }
        },
        [](Peer& peer, std::size_t count) {
            for (std::size_t i = 0; i < count; ++i) {
                const Id id = peer.all.generate();
                peer.positions.emplace(id, static_cast<float>(i), 0.0F, 0.0F);
                peer.velocities.emplace(id, 1.0F, 2.0F, 3.0F);
            }
        });
}

Measured spawn_in_bulk(const Setup& setup) {
    return spawn(
        setup,
        [](stele::World& world, std::size_t count) {
            world.spawn_many(count, Position{4, 5, 6}, Velocity{1, 2, 3});
        },
        [](Peer& peer, std::size_t count) {
            std::vector<Id> ids(count);
            peer.all.reserve(count);
            peer.positions.reserve(count);
            peer.velocities.reserve(count);
            peer.all.generate(ids.begin(), ids.end());
            peer.positions.insert(ids.begin(), ids.end(), Position{4, 5, 6});
            peer.velocities.insert(ids.begin(), ids.end(), Velocity{1, 2, 3});
        });
}

} // namespace

Rows entity_rows() {
    return {
        {"Iterate Position += Velocity", "plain arrays", 1.05, iterate_against_arrays},
        {"Iterate, against a group", "EnTT", 0, iterate_against_group},
        {"Random get, checked", "EnTT", 1, checked_get},
        {"Random get, held accessor", "EnTT, unchecked", 1.2, held_get},
        {"Add and remove a component", "EnTT", 4,
         [](const Setup& setup) { return toggle(setup, ""); }},
        {"Add and remove, in its own aspect", "EnTT", 1,
         [](const Setup& setup) { return toggle(setup, stele::own_aspect); }},
        {"Add and remove, own aspect, accessor", "EnTT", 1,
         [](const Setup& setup) { return toggle(setup, stele::own_aspect, true); }},
        {"Spawn one by one", "EnTT", 0.8, spawn_one_by_one},
        {"Spawn in bulk", "EnTT", 0.25, spawn_in_bulk},
    };
}

} // namespace bench
