// What a migration finds of things that came and went in the releases between.
#include "evolve/releases.hpp"

namespace test::chains {

using namespace releases;

struct Size {
    int x = 0;
    double scale = 1;
};
STELE_FIELDS(Size, x, scale);

Type fields(std::initializer_list<const char*> names) {
    std::vector<stele::Field> all;
    for (const char* name : names) all.push_back({name, Kind::i32});
    return Type::structure(all);
}

TEST_CASE("a change of units never reaches today's default", "[evolve]") {
    const auto with = [](void (*step)(Entity, Value&)) {
        return release(3).component<Size>("Box").migration(
            3, [=](Migration& save) { save.each("Box", step); });
    };
    const Schema careful = with([](Entity, Value& size) {
        if (Value* percent = size.find("scale")) *percent = percent->as_double() / 100;
    });
    const Snapshot first = boxed(fields({"x"}), {});
    CHECK(loaded(careful, first).get<Size>(e1)->scale == 1);
    CHECK(loaded(careful, boxed(fields({"x", "scale"}), object({{"scale", 50}}), 2))
              .get<Size>(e1)
              ->scale == 0.5);
    CHECK_THAT(
        refusal(with([](Entity, Value& size) { size["scale"] = size["scale"].as_double() / 100; }),
                first),
        mentions("to version 3, at Box of 1v0: the value {x: 0} has no member \"scale\""));
}

TEST_CASE("flags do not take on the meaning of a name that replaced theirs", "[evolve]") {
    const auto flags = [](const char* second) {
        return Type::enumeration(Kind::u8, {{"poisoned", 1}, {second, 2}});
    };
    CHECK_THAT(
        refusal(release(2).component("Box", flags("blessed")), boxed(flags("cursed"), plain(3))),
        mentions("Box.value of 1v0 is 3, which does not fit"));
}

TEST_CASE("extend loses no migration of the game's", "[evolve]") {
    const auto step = [](Migration&) {};
    CHECK_THAT(failure(release(2).migration(2, step).extend(Schema().migration(2, step))),
               mentions("already has a migration to version 2"));
    World world(release(2));
    load(world, boxed(Kind::u8, {}), {.unknown = stele::Unknown::carry});
    CHECK_THAT(failure(world.extend(Schema().component("Box", Kind::u8).migration(2, step))),
               mentions("extend the world first"));
}

TEST_CASE("nothing takes over the type of a mod that is switched off", "[evolve]") {
    World old = world_of(Schema::for_module("fishing", 1).component("Rod", Kind::u8), 1);
    old.add(e1, "Rod", plain(5));
    Schema transient;
    transient.transient("fx").component("Rod");
    CHECK_THAT(refusal(transient, saved(old)), mentions("was saved by the module \"fishing\""));

    Schema game = Schema().component("Rod", Kind::u8);
    CHECK_THAT(refusal(game, saved(old)), mentions("here it belongs to the game"));
    World world(game);
    CHECK(load(world, saved(old), {.unknown = stele::Unknown::drop}) ==
          "dropped Rod of the module \"fishing\"\n");
    CHECK_FALSE(world.has(e1, "Rod"));
    game.extend(Schema::for_module("fishing", 1)).value();
    CHECK(loaded(game, saved(old)).get(e1, "Rod") == plain(5));
}

TEST_CASE("a migration's spawns take the lowest free slots", "[evolve]") {
    World old = world_of(release(1), 3);
    Entities spawned;
    loaded(release(2).migration(2,
                                [&](Migration& save) {
                                    spawned = {save.spawn()};
                                    save.despawn(e3);
                                    save.despawn(e1);
                                    for (int i = 0; i < 3; ++i) spawned.push_back(save.spawn());
                                }),
           saved(old));
    CHECK(spawned == Entities{e4, {1, 1}, {3, 1}, {5, 0}});
}

TEST_CASE("an old part's migration can link from a stand-in, and its mod can have lost a type",
          "[evolve]") {
    World old =
        world_of(Schema::for_module("pets", 1).component("Bait").component("Pet", Kind::entity), 2);
    old.add(e2, "Bait");
    old.add(e2, "Pet", plain(e1));
    const Snapshot part = stele::extract(saved(old), Entities{e2}, stele::Outside::keep).value();
    World world =
        world_of(Schema::for_module("pets", 2).component("Pet").relation("Owns").migration(
                     2,
                     [](Migration& save) {
                         CHECK(save.entities() == Entities{e2});
                         save.link(save.find(e2, "Pet")->take("value").as_entity(), "Owns", e2);
                     }),
                 2);
    CHECK_THAT(failure(world.import(part, {.outside = stele::Outside::keep})),
               mentions(R"(the component "Bait" is in the save, but not in the schema)"));
    REQUIRE(
        world.import(part, {.outside = stele::Outside::keep, .unknown = stele::Unknown::carry}));
    CHECK(listed(world.relation("Owns").targets(e1)) == Entities{e3});
    CHECK(world.snapshot().get(e3, "Bait"));
}

} // namespace test::chains
