// Indexes, against the hash maps that a game would keep by hand beside the same world.
#include "reference.hpp"
#include "rows.hpp"

#include <stele/world.hpp>

#include <unordered_map>

namespace bench {

namespace {

struct Guid {
    std::uint64_t high = 0;
    std::uint64_t low = 0;
    friend bool operator==(const Guid&, const Guid&) = default;
};
STELE_FIELDS(Guid, high, low);

struct Tile {
    std::int32_t x = 0;
    std::int32_t y = 0;
    friend bool operator==(const Tile&, const Tile&) = default;
};
STELE_FIELDS(Tile, x, y);

struct KeyHash {
    std::size_t operator()(const Guid& guid) const noexcept { return guid.high ^ guid.low; }
    std::size_t operator()(const Tile& tile) const noexcept {
        return static_cast<std::size_t>(tile.x) * 0x9E37'79B1 + static_cast<std::size_t>(tile.y);
    }
};

Guid guid_of(std::size_t number) { return {mix(number, 1), mix(number, 2)}; }

/// Entities with a `Guid` each, and four to a `Tile` on average.
struct Keyed {
    Keyed(std::size_t count, bool indexed)
        : world(schema(indexed)),
          ids(stele::Template(world).spawn_many(count, guid_of,
                                                [=](std::size_t i) { return tile_of(i, count); })) {
    }

    static stele::Schema schema(bool indexed) {
        stele::Schema made;
        made.component<Guid>("Guid").component<Tile>("Tile");
        if (indexed) made.unique_index<Guid>().index<Tile>();
        return made;
    }
    static Tile tile_of(std::size_t number, std::size_t count) {
        const auto tile = static_cast<std::int32_t>(below(count / 4, mix(number, 3)));
        return {tile % 512, tile / 512};
    }

    stele::World world;
    std::vector<stele::Entity> ids;
};

/// Both sides of each row.
struct GuidSides {
    explicit GuidSides(const Setup& setup)
        : count(setup.entities), ours(count, true), theirs(count, false) {
        rebuild_map();
    }

    void rebuild_map() {
        map.clear();
        theirs.world.query<const Guid>().each(
            [&](stele::Entity entity, const Guid& guid) { map.emplace(guid, entity); });
    }
    /// Calls `change(place, new key)` for 1% of the entities, which are other ones in each round.
    template <class Change>
    void each_change(std::size_t round, bool clustered, const Change& change) const {
        for (std::size_t i = 0; i < count / 100; ++i) {
            const std::size_t place =
                clustered ? (round * count / 100 + i) % count : below(count, mix(i, round));
            change(place, guid_of((round + 1) * count + i));
        }
    }

    std::size_t count;
    Keyed ours;
    Keyed theirs;
    stele::Index<Guid> index = ours.world.index<Guid>();
    std::unordered_map<Guid, stele::Entity, KeyHash> map;
};

/// As many look-ups as there are entities, in a random order.
template <class Key, class Find>
Sample look_up_all(const Setup& setup, const std::vector<Key>& keys, const Find& find) {
    std::uint64_t sum = 0;
    const double taken = time_each(passes(setup), [&] {
        for (const Key& key : keys) sum += find(key);
    });
    return {taken, sum};
}

/// With `editing`, 1% of the keys are handed out for writing first, and those references live on.
Measured find_guids(const Setup& setup, bool editing) {
    GuidSides sides(setup);
    std::vector<Guid> keys(setup.entities);
    for (std::size_t i = 0; i < keys.size(); ++i) keys[i] = guid_of(below(keys.size(), mix(i, 4)));
    const auto ours = [&] {
        if (editing) {
            sides.each_change(0, false, [&](std::size_t place, const Guid&) {
                (void)sides.ours.world.edit<Guid>(sides.ours.ids[place]);
            });
        }
        return look_up_all(setup, keys,
                           [&](const Guid& key) { return sides.index.find(key).bits(); });
    };
    return compare(setup, ours, [&] {
        return look_up_all(setup, keys,
                           [&](const Guid& key) { return sides.map.find(key)->second.bits(); });
    });
}

Measured find_tiles(const Setup& setup) {
    const Keyed keyed(setup.entities, true);
    const stele::Index<Tile> index = keyed.world.index<Tile>();
    std::unordered_map<Tile, std::vector<stele::Entity>, KeyHash> map;
    keyed.world.query<const Tile>().each(
        [&](stele::Entity entity, const Tile& tile) { map[tile].push_back(entity); });
    std::vector<Tile> keys(setup.entities);
    for (std::size_t i = 0; i < keys.size(); ++i) {
        keys[i] = Keyed::tile_of(below(keys.size(), mix(i, 4)), keys.size());
    }
    const auto sum_of = [](const auto& entities) {
        std::uint64_t sum = 0;
        for (const stele::Entity entity : entities) sum = sum * 3 + entity.index();
        return sum;
    };
    return compare(
        setup,
        [&] {
            return look_up_all(setup, keys,
                               [&](const Tile& key) { return sum_of(index.all(key)); });
        },
        [&] {
            return look_up_all(setup, keys,
                               [&](const Tile& key) { return sum_of(map.find(key)->second); });
        });
}

Measured change_guids(const Setup& setup) {
    GuidSides sides(setup);
    std::array<std::size_t, 2> rounds{};
    const auto ours = [&] {
        Guid last;
        stele::Entity found;
        const double taken = time([&] {
            sides.ours.world.spawn();
            sides.each_change(rounds[0]++, false, [&](std::size_t place, const Guid& key) {
                *sides.ours.world.edit<Guid>(sides.ours.ids[place]) = last = key;
            });
            found = sides.index.find(last);
        });
        return Sample{taken, found.bits()};
    };
    const auto theirs = [&] {
        Guid last;
        const double taken = time([&] {
            sides.theirs.world.spawn();
            sides.each_change(rounds[1]++, false, [&](std::size_t place, const Guid& key) {
                Guid& guid = *sides.theirs.world.edit<Guid>(sides.theirs.ids[place]);
                sides.map.erase(guid);
                sides.map.emplace(guid = last = key, sides.theirs.ids[place]);
            });
        });
        return Sample{taken, sides.map.at(last).bits()};
    };
    return compare(setup, ours, theirs);
}

Measured roll_back_guids(const Setup& setup, bool clustered) {
    GuidSides sides(setup);
    const auto roll_back = [&](Keyed& keyed, const std::function<stele::Entity()>& find) {
        const stele::Snapshot before = keyed.world.snapshot();
        sides.each_change(0, clustered, [&](std::size_t place, const Guid& key) {
            keyed.world.set(keyed.ids[place], key);
        });
        (void)find();
        stele::Entity found;
        const double taken = time([&] {
            must(keyed.world.restore(before));
            found = find();
        });
        return Sample{taken, found.bits()};
    };
    const auto in_new_map = [&] {
        sides.rebuild_map();
        const auto found = sides.map.find(guid_of(0));
        return found == sides.map.end() ? stele::Entity() : found->second;
    };
    return compare(
        setup, [&] { return roll_back(sides.ours, [&] { return sides.index.find(guid_of(0)); }); },
        [&] { return roll_back(sides.theirs, in_new_map); });
}

} // namespace

Rows index_rows() {
    return {
        {"Index: find by GUID", "unordered_map", 1,
         [](const Setup& setup) { return find_guids(setup, false); }},
        {"Index: find by GUID after edits", "unordered_map", 1,
         [](const Setup& setup) { return find_guids(setup, true); }},
        {"Index: list a cell", "unordered_map", 1, find_tiles},
        {"Index: change 1% of keys", "unordered_map", 0, change_guids},
        {"Index: roll back a cluster of 1%", "a rebuild", 0,
         [](const Setup& setup) { return roll_back_guids(setup, true); }},
        {"Index: roll back a scattered 1%", "a rebuild", 0,
         [](const Setup& setup) { return roll_back_guids(setup, false); }},
    };
}

} // namespace bench
