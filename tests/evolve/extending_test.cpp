// Switching a mod on in a world that carries it.
#include "evolve/fishing.hpp"

namespace test::releases::extending {

// clang-format off
struct Rod { double value = 0; int line = 30; };  STELE_FIELDS(Rod, value, line);
struct Sprite { int frame = 0, texture = 0; };    STELE_FIELDS(Sprite, frame, transient(texture));
// clang-format on

struct Carrying {
    Snapshot trip = fishing_trip();
    World world = loaded(game_schema(), trip);

    std::string refused(const Schema& mod, ErrorCode code = ErrorCode::schema_mismatch) {
        return failure_in(world, code, [&] { return world.extend(mod); });
    }
};

TEST_CASE_METHOD(Carrying, "extend brings a carried mod back", "[evolve]") {
    const auto positions = world.query<const Position>();
    const Entities order = positions.entities();
    REQUIRE(world.extend(fishing()));
    CHECK(saved(world).hash() == trip.hash());
    CHECK(world.schema() == trip.schema());
    CHECK(world.aspects() == Texts{"main", "render", "water"});
    CHECK(positions.entities() == order);
    CHECK(world.query<>().with("Rod").entities() == Entities{e1});
    CHECK(world.relation("Baits").get(e3, e1) == plain("worm"));
    CHECK(world.resource("Tide") == plain("high"));
    CHECK(world.reader("Bites").next()->payload == plain("worm"));
}

TEST_CASE_METHOD(Carrying, "extend migrates a carried mod, and drops only what that has removed",
                 "[evolve]") {
    Schema mod = Schema::for_module("fishing", 2);
    mod.component<Rod>("Pole").was("Rod").migration(2, [](Migration& save) {
        save.each("Rod", [](Entity, Value& rod) { rod["value"] = rod["value"].as_double() / 4; });
    });
    CHECK_THAT(refused(mod),
               mentions(R"(the component "Wet" is in the save, but not in the schema)"));
    REQUIRE(world.extend(removing(mod, {"Wet", "Baits", "Hooked", "Lost", "Tide"})));
    CHECK(world.get<Rod>(e1)->value == 0.25);
    CHECK(world.get<Rod>(e1)->line == 30);
    CHECK(saved(world).schema().modules().at("fishing") == 2);
    CHECK(saved(world).schema() == world.schema());
}

TEST_CASE_METHOD(Carrying, "extending by another mod leaves the carried one carried", "[evolve]") {
    int restores = 0;
    world.on_restore([&] { ++restores; });
    REQUIRE(world.extend(Schema::for_module("zoo", 1).component("Cage")));
    CHECK(restores == 0);
    CHECK(saved(world).hash() == trip.hash());
    CHECK(saved(world).schema().modules() == stele::Modules{{"fishing", 1}, {"zoo", 1}});
    REQUIRE(world.extend(fishing()));
    CHECK(restores == 1);
    CHECK(world.get(e1, "Rod") == plain(1));
}

TEST_CASE("bringing a mod back keeps transient data", "[evolve]") {
    Schema schema = game_schema().component<Sprite>("Sprite");
    schema.transient("view").component("Mesh", Kind::u8);
    World world = loaded(schema, fishing_trip());
    world.add(e1, Sprite{1, 42});
    world.add(e1, "Mesh", plain(7));
    const Entity camera = world.spawn_local();
    REQUIRE(world.extend(fishing(2)));
    REQUIRE(world.check());
    CHECK(world.get<Sprite>(e1)->texture == 42);
    CHECK(world.get(e1, "Mesh") == plain(7));
    CHECK(world.alive(camera));
}

TEST_CASE_METHOD(Carrying, "a mod can come back with its aspect transient", "[evolve]") {
    Schema mod = Schema::for_module("fishing", 2);
    mod.transient("water").component("Wet").relation("Hooked");
    mod.migration(2, [](Migration& save) { save.despawn(e2); });
    REQUIRE(world.extend(removing(mod, {"Rod", "Baits", "Lost", "Tide"})));
    CHECK(world.aspect("water").empty());
    world.add(e1, "Wet");
    CHECK(saved(world).schema().find(Role::component, "Wet") == nullptr);
}

TEST_CASE_METHOD(Carrying, "a mod that cannot come back stays carried", "[evolve]") {
    CHECK(refused(fishing(2).migration(2, [](Migration& save) {
              save.despawn(e1);
              throw std::runtime_error("no luck");
          })) == R"(the migration of the module "fishing" to version 2: no luck)");
    CHECK(refused(removing(Schema::for_module("fishing", 2).component("Rod", Kind::string),
                           {"Wet", "Baits", "Hooked", "Lost", "Tide"})) ==
          "Rod.value of 1v0 is 1, which does not fit its new type string; add a migration for "
          R"(version 2 of the module "fishing")");
    CHECK(refused(Schema::for_module("fishing", 0), ErrorCode::newer_game) ==
          R"(saved by version 1 of the module "fishing", but this is version 0; update it)");
    CHECK(refused(Schema::for_module("magic", 1).component("Rod", Kind::u8)) ==
          R"(the component Rod was saved by the module "fishing", but here it belongs to the )"
          R"(module "magic"; declare that module if they are the same, or drop unknown types)");
    REQUIRE(world.extend(fishing()));
    CHECK(saved(world).hash() == trip.hash());
}

TEST_CASE_METHOD(Carrying, "a mod can come back in several parts", "[evolve]") {
    REQUIRE(world.extend(Schema::for_module("fishing", 1).resource("Tide", Kind::string)));
    CHECK(saved(world).hash() == trip.hash());
    REQUIRE(world.restore(saved(world)));
    REQUIRE(world.extend(Schema::for_module("fishing", 1).component("Rod", Kind::u8)));
    CHECK(world.get(e1, "Rod") == plain(1));
    REQUIRE(world.extend(fishing()));
    CHECK(saved(world).hash() == trip.hash());
    CHECK(world.schema() == trip.schema());
}

TEST_CASE("a part of a mod can declare a type that the save has no value of", "[evolve]") {
    const auto part = [](const char* name) {
        return Schema::for_module("fish", 1).component(name);
    };
    World old =
        world_of(with_mod(with_mod(with_mod({}, part("Rod")), part("Bait")), part("Net")), 1);
    old.add(e1, "Rod");
    World world = loaded({}, saved(old));
    for (const char* name : {"Bait", "Net", "Rod"}) REQUIRE(world.extend(part(name)));
    CHECK(world.get(e1, "Rod"));
}

TEST_CASE_METHOD(Carrying, "no part of a mod can hide a type by renaming it", "[evolve]") {
    if (GENERATE(false, true)) {
        REQUIRE(world.extend(
            Schema::for_module("fishing", 1).component("Wet", {}, {.aspect = "water"})));
    }
    Schema mod = Schema::for_module("fishing", 1);
    mod.component("Pole", Kind::u8);
    CHECK_THAT(refused(mod), mentions(R"(the component "Rod" is in the save)") &&
                                 mentions("join the two with Schema::extend"));
    REQUIRE(world.extend(mod.was("Rod")));
    CHECK(world.get(e1, "Pole") == plain(1));
}

} // namespace test::releases::extending
