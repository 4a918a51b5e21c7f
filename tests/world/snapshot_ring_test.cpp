#include "support/random_play.hpp"
#include "support/saves.hpp"
#include "world/fixture.hpp"

namespace test::ring {

using stele::SnapshotRing;

TEST_CASE("after a rollback the same ticks play out the same", "[world]") {
    RandomPlay play(GENERATE(1U, 2U, 4U));
    World world(game_schema());
    play.populate(world);
    SnapshotRing ring(4);
    std::vector<RandomPlay> plays;
    for (stele::Tick tick = 0; tick < 12; ++tick) {
        REQUIRE(ring.push(world.snapshot()) == tick);
        plays.push_back(play);
        play.play(world, 25);
        const std::uint64_t hash = world.full_snapshot().hash();
        const stele::Tick back = tick - tick * 7 % 5 % ring.size();
        ring.restore(world, back).value();
        RandomPlay again = plays[back];
        for (stele::Tick redone = back; redone <= tick; ++redone) {
            ring.push(redone, world.snapshot());
            again.play(world, 25);
        }
        REQUIRE(world.full_snapshot().hash() == hash);
        REQUIRE((again.answers() == play.answers()));
    }
}

TEST_CASE("a rollback keeps the transient data of survivors, and local entities", "[world]") {
    stele::Schema schema = clock_schema();
    schema.transient("view").component<Glow>("Glow");
    World world(schema);
    const Entity survivor = world.spawn(Glow{1});
    const Entity casualty = world.spawn(Glow{2});
    SnapshotRing ring(1);
    ring.push(world.snapshot());
    world.despawn(casualty);
    world.edit<Glow>(survivor)->strength = 3;
    const Entity spark = world.spawn_local(Glow{4});
    ring.restore(world, 0).value();
    CHECK(world.get<Glow>(survivor)->strength == 3);
    CHECK((world.alive(spark) && world.alive(casualty) && !world.has<Glow>(casualty)));
}

TEST_CASE("undo and redo go through what a ring holds, and a push ends redo", "[world]") {
    World world(clock_schema());
    SnapshotRing ring(3);
    const auto turn = [&](bool moved) { return moved ? world.resource<Clock>().turn : 0; };
    CHECK((!*ring.undo(world) && !*ring.redo(world) && ring.ticks().empty()));
    CHECK((!ring.can_undo() && !ring.can_redo()));
    for (const std::uint32_t tick : {1U, 2U, 5U, 9U}) ring.push(tick, at_turn(tick));
    CHECK(to_string(ring.ticks()) == "ticks 2 to 9");
    CHECK((ring.latest(8) == 5U && ring.latest(UINT64_MAX) == 9U && !ring.latest(1)));
    CHECK((told(ring.at(5).value()) == "turn 5" && !ring.at(4)));
    CHECK_THAT(failure(ring.restore(world, 4)), mentions("skipped"));
    CHECK(code_of(ring.restore(world, 1)) == stele::ErrorCode::not_found);
    for (const unsigned expected : {5U, 2U, 0U}) {
        CHECK(ring.can_undo() == (expected != 0));
        CHECK(ring.can_redo() == (expected != 5));
        CHECK(turn(*ring.undo(world)) == expected);
    }
    CHECK(turn(*ring.redo(world)) == 5);
    CHECK(ring.push(at_turn(60)) == 6);
    CHECK_FALSE(*ring.redo(world));
    ring.drop_before(5);
    for (const unsigned expected : {5U, 0U}) CHECK(turn(*ring.undo(world)) == expected);
    CHECK(turn(*ring.redo(world)) == 60);
    ring.clear();
    CHECK((ring.size() == 0 && !ring.position()));
    CHECK_THAT(misuse([] { const SnapshotRing none(0); }), mentions("at least one"));
}

} // namespace test::ring
