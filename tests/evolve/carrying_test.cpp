// A world that holds the types of a mod that is switched off.
#include "evolve/fishing.hpp"
#include "support/random_play.hpp"

namespace test::releases::carrying {

struct SwitchedOff {
    Snapshot trip = fishing_trip();
    World world = loaded(game_schema(), trip);
};

TEST_CASE("carried types come through any number of saves, at their own version", "[evolve]") {
    const Snapshot trip = fishing_trip(2);
    Snapshot save = trip;
    for (const std::uint32_t version : {1U, 2U, 3U}) {
        World world(game_schema().set_version(version).migration(1, [](Migration&) {}));
        CHECK_THAT(load(world, save), mentions("carried Rod of the module \"fishing\"\n"));
        save = *stele::from_json(stele::to_json(saved(world)));
        CHECK(save.hash() == trip.hash());
        CHECK(save.schema() == with_mod(game_schema().set_version(version), fishing(2)));
    }
}

TEST_CASE_METHOD(SwitchedOff, "the game cannot name a carried type", "[evolve]") {
    CHECK(misuse([&] { (void)world.has(e1, "Rod"); }) ==
          R"(the schema has no component named "Rod"; the world only carries one from a save)");
    const auto refused = mentions("the world only carries one");
    CHECK_THAT(misuse_in(world, [&] { world.remove(e1, "Rod"); }), refused);
    CHECK_THAT(misuse([&] { (void)world.query<>().with("Rod"); }), refused);
    CHECK_THAT(misuse([&] { (void)world.relation("Baits"); }), refused);
    CHECK_THAT(misuse([&] { (void)world.resource("Tide"); }), refused);
    CHECK_THAT(misuse([&] { (void)world.reader("Bites"); }), refused);
    CHECK(misuse([&] { (void)world.aspect("water"); }) ==
          R"(the schema has no aspect named "water")");
}

TEST_CASE_METHOD(SwitchedOff, "no listing shows a carried type", "[evolve]") {
    CHECK(world.schema() == game_schema());
    CHECK(world.aspects() == Texts{"main", "render"});
    CHECK(world.sources(e1).empty());
    for (const Entity entity : {e1, e2, e3}) CHECK(world.types(entity).size() == 1);
    CHECK(world.dump(e1) == "1v0\n    Position       {x: 1, y: 0}\n");
    CHECK(world.dump(e3) == "3v0\n    Position       {x: 3, y: 0}\n");
}

TEST_CASE_METHOD(SwitchedOff, "observers of any type are not told of carried ones", "[evolve]") {
    Texts told;
    world.on_remove([&](Entity entity, const stele::Declaration& type) {
        told.push_back(type.name + " of " + to_string(entity));
    });
    world.on_pair([&](const stele::PairEvent& event) { told.push_back(event.relation->name); });
    world.despawn(e1);
    CHECK(told == Texts{"Position of 1v0", "Position of 2v0"});
}

TEST_CASE_METHOD(SwitchedOff, "a despawn cleans up carried components and pairs", "[evolve]") {
    world.despawn(e1);
    const Snapshot save = saved(world);
    CHECK(save.entities() == Entities{e3, e4});
    CHECK(save.usage(Role::component, "Rod").count == 0);
    CHECK(save.usage(Role::component, "Wet").count == 0);
    CHECK(save.pairs("Baits", e3).empty());
    CHECK(save.pairs("Lost", e4).at(0).target == e1);
    CHECK(to_string(save.unread("Bites").at(1)) ==
          R"({source: 3v0, target: 1v0, event: target_despawned, value: {value: "worm"}})");
}

TEST_CASE("an event of a carried reader that no longer fits stops a load, or is waived",
          "[evolve]") {
    World old = world_of(release(1).relation("Owes", Kind::u16), 3);
    old.extend(Schema::for_module("bank", 1).relation("Owes", Kind::u16).reader("Log", "Owes"))
        .value();
    old.relation("Owes").add(e1, e2, plain(300));
    old.relation("Owes").add(e1, e3, plain(5));
    old.relation("Owes").remove(e1, e2);
    Schema narrower = release(2).relation("Owes", Kind::u8);
    CHECK_THAT(refusal(narrower, saved(old)),
               mentions("Log.value.value is 300, which does not fit"));
    World world(narrower.accept_drops());
    CHECK_THAT(load(world, saved(old)), mentions("dropped Log where an event no longer fits"));
    CHECK(world.snapshot().unread("Log").size() == 1);
}

TEST_CASE("a carried reader of the game's relation keeps its events, and hears no more",
          "[evolve]") {
    const auto game = [](const char* name, const Type& payload) {
        return release(1).relation(name, payload);
    };
    World modded = world_of(
        with_mod(game("Owes", Kind::u8),
                 Schema::for_module("bank", 1).relation("Owes", Kind::u8).reader("Log", "Owes")),
        2);
    modded.relation("Owes").add(e1, e2, plain(5));
    World world = loaded(game("Debt", Kind::f32).was("Owes"), saved(modded));
    world.relation("Debt").add(e2, e1, plain(6));
    CHECK(texts_of(saved(world).unread("Log")) ==
          Texts{"{source: 1v0, target: 2v0, event: added, value: {value: 5}}"});

    Schema fleeting = release(1);
    fleeting.transient("view").relation("Owes");
    World other(fleeting.removed("Owes"));
    CHECK_THAT(load(other, saved(modded)), mentions("dropped Log with its relation\n"));
}

TEST_CASE("a migration's despawn cleans up carried types too", "[evolve]") {
    World world =
        loaded(game_schema().set_version(1).migration(1, [](Migration& save) { save.despawn(e1); }),
               fishing_trip());
    const Snapshot save = saved(world);
    CHECK(save.entities() == Entities{e3, e4});
    CHECK(save.usage(Role::relation, "Baits").count == 0);
    CHECK(save.usage(Role::relation, "Lost").count == 1);
}

TEST_CASE_METHOD(SwitchedOff, "a restore can drop unknown types, and their module", "[evolve]") {
    CHECK_THAT(load(world, trip, {.unknown = stele::Unknown::drop}),
               mentions("dropped Rod since the schema does not declare it\n"));
    CHECK(saved(world).schema() == game_schema());
    world.despawn(e1);
    CHECK(world.size() == 3);
}

TEST_CASE_METHOD(SwitchedOff, "each restore replaces what is carried", "[evolve]") {
    const auto positions = world.query<const Position>();
    const std::vector<Snapshot> saves{small_world(),   fishing_trip(2), trip,
                                      fishing_trip(2), small_world(),   trip};
    for (const Snapshot& save : saves) {
        load(world, save);
        CHECK(world.snapshot().hash() == save.hash());
        CHECK(world.snapshot().schema() == save.schema());

        // A world that has never carried anything else must behave the same.
        World fresh = loaded(game_schema(), save);
        CHECK(positions.entities() == fresh.query<const Position>().entities());
        for (World* each : {&world, &fresh}) {
            each->query<Position>().batch().add(Velocity{1, 1}).apply();
            each->query<Velocity>().batch().add(Frozen{}, stele::IfPresent::preserve).apply();
            each->remove<Position>(e1);
            each->despawn(e3);
        }
        CHECK(saved(world).hash() == saved(fresh).hash());
    }
}

TEST_CASE_METHOD(SwitchedOff, "each_change looks back past a change of what is carried",
                 "[evolve]") {
    const auto changed = [&](const Snapshot& since) {
        Entities found;
        world.query<const Position>()
            .each_change(since,
                         [&](Entity entity, stele::Delta<Position>) { found.push_back(entity); })
            .value();
        return found;
    };
    const Snapshot second = fishing_trip(2);
    const Snapshot bare = *world.evolve(trip, {.unknown = stele::Unknown::drop});
    for (const Snapshot& save : {second, bare, trip}) {
        load(world, save);
        world.edit<Position>(e1)->y = 9;
        for (const Snapshot& since : {trip, second, bare}) CHECK(changed(since) == Entities{e1});
    }
}

TEST_CASE("a rollback keeps transient data, whatever is carried on either side", "[evolve]") {
    Schema schema = game_schema();
    schema.transient("view").component("Mesh", Kind::u8);
    const Snapshot trip = fishing_trip();
    World world = loaded(schema, trip);
    world.add(e1, "Mesh", plain(7));
    const Entity camera = world.spawn_local();
    const Snapshot bare = *world.evolve(trip, {.unknown = stele::Unknown::drop});
    for (const Snapshot& save : {world.snapshot(), fishing_trip(2), bare, trip}) {
        world.despawn(e3);
        load(world, save, {.keep_transient = true});
        CHECK(world.snapshot().hash() == save.hash());
        CHECK(world.get(e1, "Mesh") == plain(7));
        CHECK(world.alive(camera));
    }
}

TEST_CASE("a carried type leaves an aspect that the game has made transient", "[evolve]") {
    Schema watery;
    watery.transient("water").component("Ripple");
    World world = loaded(with_mod(game_schema(), watery), fishing_trip());
    CHECK(saved(world).get(e2, "Wet"));

    World extended = loaded(game_schema(), fishing_trip());
    CHECK(failure(extended.extend(watery)) == "(it succeeded)");
    CHECK(saved(extended).hash() == world.snapshot().hash());
}

TEST_CASE("a world that carries a mod plays as one that has it", "[evolve]") {
    const unsigned seed = GENERATE(range(1U, 10U));
    CAPTURE(seed);
    World modded(with_mod(game_schema(), fishing()));
    RandomPlay play(seed);
    play.populate(modded);
    const Entities all = modded.snapshot().entities();
    const auto pick = [&] { return all[play.below(all.size())]; };
    for (std::size_t i = 0; i < all.size() / 2; ++i) {
        modded.set(pick(), "Rod", plain(i % 256));
        modded.add(pick(), "Wet");
        const Entity source = pick();
        modded.relation("Baits").add(source, pick(), plain(std::to_string(i)));
        modded.relation(i % 4 == 0 ? "Hooked" : "Lost").add(source, pick());
    }
    World world = loaded(game_schema(), saved(modded));
    RandomPlay same = play;
    for (int round = 0; round < 4; ++round) {
        play.play(modded, 100);
        same.play(world, 100);
        REQUIRE(saved(world).hash() == modded.snapshot().hash());
        if (round == 1) round_trip(world);
    }
    CHECK(same.answers() == play.answers());
}

} // namespace test::releases::carrying
