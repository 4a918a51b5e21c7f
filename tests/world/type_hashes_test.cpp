#include "support/random_play.hpp"
#include "world/fixture.hpp"

namespace test::type_hashes {

using Names = std::set<std::string>;

Names differing(const Snapshot& a, const Snapshot& b) {
    Names names;
    for (const auto& type : differing_types(a.type_hashes(), b.type_hashes())) {
        names.insert(type.name);
    }
    return names;
}

TEST_CASE("hashes by type differ for just the types that a diff names", "[world]") {
    const unsigned seed = GENERATE(1U, 2U, 3U, 4U);
    RandomPlay play(seed);
    World world(game_schema());
    play.populate(world);
    for (int round = 0; round < (seed == 4 ? 10 : 200); ++round) {
        CAPTURE(seed, round);
        const Snapshot before = world.snapshot();
        play.play(world, play.below(3));
        const Snapshot after = world.snapshot();
        REQUIRE((before.type_hashes() == after.type_hashes()) == (before.hash() == after.hash()));
        Names changed;
        for (const stele::Change& change : diff(before, after, {.ignore_layout = true})) {
            if (!change.type.empty()) changed.insert(change.type);
            // Such a pair stays, but leaves its dead target's list.
            if (change.op == stele::Change::Op::despawn &&
                !before.sources("Remembers", change.entity).empty()) {
                changed.insert("Remembers");
            }
        }
        REQUIRE(differing(before, after) == changed);
    }
    World loaded(game_schema(seed));
    loaded.restore(*stele::from_bytes(*to_bytes(world.snapshot()))).value();
    CHECK((loaded.full_snapshot().type_hashes() == world.snapshot().type_hashes()));
}

TEST_CASE_METHOD(FourEntities, "a type's hash covers who has which value, but not in which row",
                 "[world]") {
    world.add(a, Name{"Ann"});
    world.add(b, Name{"Bob"});
    const Snapshot before = world.snapshot();
    world.add<Frozen>(a);
    CHECK(differing(before, world.snapshot()) == Names{"Frozen"});
    world.remove<Frozen>(a);
    CHECK(differing(before, world.snapshot()).empty());
    CHECK(world.snapshot().type_hashes().layout != before.type_hashes().layout);
    CHECK(world.snapshot().type_hashes().entities == before.type_hashes().entities);
    world.set(a, Name{"Bob"});
    world.set(b, Name{"Ann"});
    CHECK(differing(before, world.snapshot()) == Names{"Name"});
    world.despawn(d);
    CHECK(world.snapshot().type_hashes().entities != before.type_hashes().entities);
}

} // namespace test::type_hashes
