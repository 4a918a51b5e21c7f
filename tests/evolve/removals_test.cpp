// A load drops a stored value only if the game has said so.
#include "evolve/fishing.hpp"

namespace test::releases::removals {

// clang-format off
struct Life { int points = 100; };                 STELE_FIELDS(Life, points);
struct Armour { int rating = 0, weight = 0; };     STELE_FIELDS(Armour, rating, weight);
struct Ore { int n = 0; };                         STELE_FIELDS(Ore, removed("rust", "dust"), n, removed("moss"));
struct Vein : Ore { int depth = 0; };              STELE_FIELDS(Vein, base(Ore), depth);
struct Mine { std::map<int, std::vector<Vein>> veins; };  STELE_FIELDS(Mine, veins);
struct Cold {};                                    STELE_FIELDS(Cold, removed("turns"));
struct Icon { int handle = -1; };                  STELE_FIELDS(Icon, transient(handle));
struct Glyph { int handle = -1; };                 STELE_FIELDS(Glyph, transient(handle), removed("handle"));
struct Bin { int removed = 0, skip_rest = 0; };    STELE_FIELDS(Bin, removed, skip_rest);
struct Reused { int n = 0; };                      STELE_FIELDS(Reused, n, removed("n"));
// clang-format on

Snapshot with_field(const char* name) {
    return boxed(Type::structure({{name, Kind::i32}}), object({{name, 37}}));
}

TEST_CASE("a saved field that the schema lacks is an error that gives both fixes", "[evolve]") {
    CHECK(
        refusal(release(2).component<Life>("Box"), with_field("hp")) ==
        R"(Box.hp of 1v0 is in the save, but not in the schema; is it "points" now? If it was )"
        R"(renamed, write was(points, "hp") in STELE_FIELDS; if it was removed on purpose, write )"
        R"(removed("hp") there)");
    const Schema armour = release(1).component<Armour>("Box");
    CHECK_THAT(refusal(armour, with_field("wieght")), mentions(R"(is it "weight" now?)"));
    CHECK_THAT(refusal(armour, with_field("gems")), mentions(R"(was(new_name, "gems"))"));
}

TEST_CASE("removed in a macro waives a field wherever its struct is used", "[evolve]") {
    const std::string name = GENERATE("rust", "dust", "moss");
    const Type vein =
        Type::structure({{"n", Kind::i32}, {name, Kind::string}, {"depth", Kind::i32}});
    const Snapshot save =
        boxed(Type::structure({{"veins", Type::map(Kind::i32, Type::list(vein))}}),
              object({{"veins", list({list({1, list({object({{"n", 5}, {name, "x"}})})})})}}));
    World world(release(1).component<Mine>("Box"));
    CHECK(load(world, save) == "dropped Box.veins[][]." + name + "\n");
    CHECK(world.get<Mine>(e1)->veins.at(1).at(0).n == 5);
    CHECK(loaded(release(1).component<Cold>("Box"), with_field("turns")).has<Cold>(e1));
    CHECK(loaded(release(1).component<Bin>("Box"), with_field("removed")).get<Bin>(e1)->removed ==
          37);
}

TEST_CASE("a field that has become transient must be declared as removed", "[evolve]") {
    CHECK_THAT(refusal(release(1).component<Icon>("Box"), with_field("handle")),
               mentions("Box.handle of 1v0 is in the save"));
    CHECK(loaded(release(1).component<Glyph>("Box"), with_field("handle")).get<Glyph>(e1)->handle ==
          -1);
}

TEST_CASE("a field that a migration takes may go, but only where it was taken", "[evolve]") {
    World old = world_of(release(1).relation("Owes", Kind::u8).reader("Log", "Owes"), 2);
    old.relation("Owes").add(e1, e2, plain(5));
    Schema schema = release(3).relation("Owes").reader("Log", "Owes");
    schema.migration(2, [](Migration& save) { save.payload(e1, "Owes", e2)->take("value"); });
    CHECK_THAT(refusal(schema, saved(old)), mentions("Log.value.value is in the save"));
    schema.migration(3, [](Migration& save) { save.unread("Log")[0].take("value"); });
    CHECK(loaded(schema, saved(old)).reader("Log").size() == 1);
}

TEST_CASE("a saved type that the schema lacks is an error that gives both fixes", "[evolve]") {
    World old(release(1).resource("Bank", Kind::i32));
    CHECK(
        refusal(release(2).resource("Treasury", Kind::i32), saved(old)) ==
        R"(the resource "Bank" is in the save, but not in the schema; is it "Treasury" now? If it )"
        R"(was renamed, add was("Bank") to the new declaration; if it was removed on purpose, )"
        R"(declare removed("Bank"))");
    World world(release(1).removed("Bank"));
    CHECK(load(world, saved(old), {.unknown = stele::Unknown::carry}) ==
          "dropped Bank since it was removed\n");
    CHECK(saved(world).schema() == release(1));

    Schema moved = release(1).component("Bank", Kind::i32);
    CHECK_THAT(refusal(moved, saved(old)), mentions(R"(removed("Bank", stele::Role::resource))"));
    CHECK(World(moved.removed("Bank", Role::resource)).restore(saved(old)));
}

TEST_CASE("the name of what was removed cannot get another meaning", "[evolve]") {
    const auto in_use = mentions("is declared as removed, but that name is in use");
    CHECK_THAT(misuse([] { Schema().component<Reused>("Box"); }), in_use);
    CHECK_THAT(misuse([] { (void)World(Schema().removed("Box").component("Box")); }), in_use);
    CHECK_THAT(misuse([] { (void)World(Schema().component("Crate").was("Box").removed("Box")); }),
               in_use);
    World world(Schema().removed("Box"));
    CHECK_THAT(failure(world.extend(Schema().relation("Box"))), in_use);
}

TEST_CASE("Unknown decides about types, and waives no field", "[evolve]") {
    World world(release(1).component<Life>("Box"));
    for (const stele::Unknown unknown : {stele::Unknown::carry, stele::Unknown::drop}) {
        CHECK_THAT(failure(world.restore(with_field("hp"), {.unknown = unknown})),
                   mentions("Box.hp of 1v0 is in the save"));
    }
}

TEST_CASE("no declaration of the game's drops the types of a mod that is switched off",
          "[evolve]") {
    const Snapshot trip = fishing_trip();
    CHECK(loaded(game_schema().removed("Rod"), trip).snapshot().hash() == trip.hash());
    CHECK(loaded(game_schema().accept_drops(), trip).snapshot().hash() == trip.hash());
}

TEST_CASE("parts bring the types of a mod that is switched off one by one", "[evolve]") {
    const Snapshot trip = fishing_trip();
    World world(game_schema());
    for (const Entity entity : {e1, e2}) {
        REQUIRE(
            world.import(stele::extract(trip, Entities{entity}, stele::Outside::clear).value()));
    }
    CHECK(saved(world).get(e1, "Rod") == plain(1));
    CHECK(saved(world).get(e2, "Wet"));
}

TEST_CASE("a mod cannot make the game accept drops", "[evolve]") {
    const Schema schema = with_mod(release(1), Schema::for_module("rash", 1).accept_drops());
    CHECK_THAT(refusal(schema, with_field("hp")),
               mentions(R"(the component "Box" is in the save)"));
}

TEST_CASE("a mod can accept drops from its own types", "[evolve]") {
    Schema mod = Schema::for_module("fishing", 2);
    mod.accept_drops().component("Rod");
    World world(with_mod(game_schema(), mod));
    CHECK_THAT(load(world, fishing_trip()),
               mentions("dropped Rod.value\n") && mentions("dropped Tide"));
    CHECK(loaded(game_schema(), fishing_trip()).extend(mod));
}

TEST_CASE("a game retires a mod with a module that removes its types", "[evolve]") {
    World world(
        with_mod(game_schema(), removing(Schema::for_module("fishing", 2),
                                         {"Rod", "Wet", "Baits", "Hooked", "Lost", "Tide"})));
    CHECK_THAT(load(world, fishing_trip()), mentions("dropped Rod since it was removed"));
    CHECK(saved(world).schema() == world.schema());
}

TEST_CASE("the only new name is suggested only if its type is much the same", "[evolve]") {
    const auto with_title = [](const Type& type) {
        return release(1).component("Box", Type::structure({{"title", type}}));
    };
    CHECK_THAT(refusal(with_title(Kind::string), with_field("hp")), !mentions("title"));
    CHECK_THAT(refusal(with_title(Type::optional(Kind::f32)), with_field("hp")),
               mentions(R"(is it "title" now?)"));
    CHECK_THAT(refusal(release(1).component<Armour>("Mail"), with_field("hp")), !mentions("Mail"));
    CHECK_THAT(refusal(release(1).component<Armour>("Mail"), with_field("weight")),
               mentions(R"(is it "Mail" now?)"));
}

TEST_CASE("a struct that has become a plain value is told to migrate", "[evolve]") {
    Schema schema = release(2).component<int>("Box");
    CHECK_THAT(refusal(schema, with_field("hp")), mentions(R"(set("value", take("hp")))") &&
                                                      mentions("add a migration for version 2") &&
                                                      !mentions("STELE_FIELDS"));
    CHECK_THAT(refusal(release(2).component<std::pair<int, int>>("Box"), with_field("hp")),
               !mentions("STELE_FIELDS"));
    schema.migration(2, [](Migration& save) {
        save.each("Box", [](Entity, Value& box) { box.set("value", box.take("hp")); });
    });
    CHECK(*loaded(schema, with_field("hp")).get<int>(e1) == 37);
}

} // namespace test::releases::removals
