#include "support/folder.hpp"
#include "support/random_play.hpp"
#include "world/fixture.hpp"

namespace test {

TEST_CASE("reload is invisible", "[world]") {
    const unsigned seed = GENERATE(range(1U, 25U));
    const std::string file = GENERATE("save.stele", "save.json");
    CAPTURE(seed, file);
    const Folder folder;

    // This world is never captured before the end.
    World unbroken(game_schema());
    RandomPlay reference(seed);
    reference.populate(unbroken);
    const std::size_t before_save = reference.below(600);
    reference.play(unbroken, before_save + 400);

    World first(game_schema());
    RandomPlay play(seed);
    play.populate(first);
    play.play(first, play.below(600));
    stele::save(first, folder / file).value();

    World second(game_schema(seed));
    // Half the loads go into a world with a past of its own, and so with other tables.
    if (seed % 2 == 0) RandomPlay(seed + 100).populate(second);
    second.restore(*stele::load(folder / file)).value();
    play.play(second, 400);

    CHECK((play.answers() == reference.answers()));
    CHECK((observe(second) == observe(unbroken)));
    CHECK(second.snapshot().hash() == unbroken.snapshot().hash());
}

TEST_CASE("a restore to any earlier snapshot is exact, and incremental snapshots miss nothing",
          "[world]") {
    const unsigned seed = GENERATE(range(1U, 13U));
    CAPTURE(seed);
    World world(game_schema());
    RandomPlay play(seed);
    play.populate(world);
    std::vector<std::pair<Snapshot, std::string>> past{{world.snapshot(), observe(world)}};
    for (int round = 0; round < (seed % 4 == 0 ? 16 : 80); ++round) {
        CAPTURE(round);
        play.play(world, play.below(round % 4 == 0 ? 200 : 8));
        if (play.below(3) == 0) {
            const auto& [snapshot, seen] = past[play.below(past.size())];
            world.restore(snapshot).value();
            REQUIRE((observe(world) == seen));
            REQUIRE(world.full_snapshot().hash() == snapshot.hash());
        } else {
            const Snapshot from_scratch = world.full_snapshot();
            past.emplace_back(world.snapshot(), observe(world));
            REQUIRE(past.back().first.hash() == from_scratch.hash());
            stele::verify(past.back().first).value();
        }
    }
}

TEST_CASE("a world of run-time types holds any snapshot, and goes on as the game's own would",
          "[world]") {
    World typed(game_schema());
    RandomPlay play(4);
    play.populate(typed);
    play.play(typed, 500);
    const Snapshot saved = *stele::from_bytes(*stele::to_bytes(typed.snapshot()));

    World untyped(saved.schema());
    REQUIRE(untyped.restore(saved));
    for (World* world : {&typed, &untyped}) {
        for (std::uint32_t index = 1; index < 3000; index += 7) world->despawn({index, 0});
        world->set(world->spawn(), "Name", Value::object({{"text", "new"}}));
    }
    CHECK(untyped.full_snapshot().hash() == typed.snapshot().hash());
}

TEST_CASE("the hash covers types in use, and not unused types, versions or metadata", "[world]") {
    const auto hash_under = [](const stele::Schema& schema) {
        World world(schema);
        world.spawn(Position{1, 2});
        return world.snapshot().with_metadata({{"at", std::to_string(schema.version())}}).hash();
    };
    const std::uint64_t plain = hash_under(stele::Schema().component<Position>("Position"));
    CHECK(hash_under(stele::Schema()
                         .relation<Likes>("Likes")
                         .component<Position>("Position")
                         .input<Input>("Input")
                         .set_version(3)) == plain);
    CHECK(hash_under(stele::Schema().component<Position>("Place")) != plain);
    CHECK(hash_under(stele::Schema().component<Position>("Position", {.aspect = "physics"})) !=
          plain);
}

TEST_CASE("a restore under another description says what differs, and changes nothing", "[world]") {
    const auto restore_into = [](const stele::Schema& schema) {
        World saved(stele::Schema().component<Position>("Position").component<Name>("Unused"));
        saved.spawn(Position{});
        World world(schema);
        world.spawn();
        const std::uint64_t before = world.snapshot().hash();
        std::string message = failure(world.restore(saved.snapshot()));
        CHECK(world.snapshot().hash() == before);
        return message;
    };
    const stele::Type wordy = stele::Type::structure({{"x", stele::TypeKind::string}});
    CHECK_THAT(restore_into(stele::Schema().component("Position", wordy)),
               mentions("Position.x of 1v0 is 0, which does not fit its new type string"));
}

struct Rules {
    int lives = 3;
};
STELE_FIELDS(Rules, lives);

TEST_CASE("a resource that the snapshot lacks takes its C++ default", "[world]") {
    World world(game_schema().resource<Rules>("Rules"));
    world.edit_resource<Rules>().lives = 1;
    REQUIRE(world.restore(small_world()));
    CHECK(world.resource<Rules>().lives == 3);
    CHECK(world.resource<Clock>().turn == 7);
}

} // namespace test
