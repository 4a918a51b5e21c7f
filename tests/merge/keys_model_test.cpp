#include "support/catch.hpp"

#include <algorithm>
#include <random>

namespace test::keys_model {

using stele::Entity;
using stele::Snapshot;

struct Key {
    std::uint32_t number = 0;
};
STELE_FIELDS(Key, number);

struct Aim {
    Entity at;
    std::uint32_t power = 0;
};
STELE_FIELDS(Aim, at, power);

struct Under {};

constexpr std::uint32_t key_count = 8;
const std::vector<std::string> keys{"Key.number"};

/// `content` decides what the world holds, and `build` which ids that gets.
Snapshot keyed_world(unsigned content, unsigned build) {
    stele::World world(stele::Schema().component<Key>("Key").component<Aim>("Aim").relation<Under>(
        "Under", {.exclusive = true}));
    std::mt19937 what(content);
    std::mt19937 how(build);
    std::vector<std::uint32_t> present;
    for (std::uint32_t key = 0; key < key_count; ++key) {
        if (what() % 4 != 0) present.push_back(key);
    }
    std::vector<std::uint32_t> order = present;
    std::ranges::shuffle(order, how);
    std::array<Entity, key_count> ids{};
    std::vector<Entity> fillers;
    for (const std::uint32_t key : order) {
        if (how() % 3 == 0) world.despawn(world.spawn());
        if (how() % 3 == 0) fillers.push_back(world.spawn());
        ids.at(key) = world.spawn(Key{key});
    }
    for (const Entity filler : fillers) world.despawn(filler);
    for (const std::uint32_t key : present) {
        const Entity other = ids.at(what() % key_count);
        const auto power = static_cast<std::uint32_t>(what() % 3);
        if (what() % 2 == 0) world.add(ids.at(key), Aim{other, power});
        if (what() % 2 == 0) world.relation<Under>().add(ids.at(key), other);
    }
    return world.snapshot();
}

std::string differences(const Snapshot& a, const Snapshot& b) {
    return to_text(stele::diff_by_key(a, b, keys).value());
}

TEST_CASE("by key, diff, patch and merge do not depend on ids", "[merge]") {
    for (unsigned seed = 0; seed < 100; ++seed) {
        CAPTURE(seed);
        const Snapshot base = keyed_world(seed, seed * 4);
        const Snapshot rebuilt = keyed_world(seed, seed * 4 + 1);
        const Snapshot ours = keyed_world(seed + 1000, seed * 4 + 2);
        const Snapshot theirs = keyed_world(seed + 2000, seed * 4 + 3);
        REQUIRE(differences(base, rebuilt).empty());

        const stele::Diff changes = stele::diff_by_key(base, ours, keys).value();
        REQUIRE(differences(stele::patch(base, changes.changes()).value(), ours).empty());

        const auto merged = [&](const Snapshot& a, const Snapshot& b) {
            const stele::MergeOptions options{.keys = keys, .prefer = stele::Side::theirs};
            return stele::merge(base, a, b, options).value().world.value();
        };
        REQUIRE(differences(merged(rebuilt, theirs), theirs).empty());
        REQUIRE(differences(merged(ours, rebuilt), ours).empty());
        REQUIRE(differences(merged(ours, keyed_world(seed + 1000, seed)), ours).empty());
        REQUIRE(stele::verify(merged(ours, theirs)));
    }
}

} // namespace test::keys_model
