// What becomes of a save when whole types come, go, move or get other options.
#include "evolve/releases.hpp"

namespace test::releases::declarations {

TEST_CASE("a new type loads, and so does a changed one that the save does not use", "[evolve]") {
    World old = world_of(release(1).component("Unused", Kind::string).component("Gone"), 1);
    World world(release(1).component("Unused", Kind::u8).component("New").relation("Knows"));
    CHECK(load(world, saved(old)).empty());
    CHECK(world.snapshot().hash() == old.snapshot().hash());
    CHECK(world.snapshot().schema() == world.schema());
}

TEST_CASE("a tag gains fields, and a type loses them all", "[evolve]") {
    World tags = world_of(release(1).component("Box").relation("Knows").resource("Sky", {}), 2);
    tags.add(e1, "Box");
    tags.relation("Knows").add(e1, e2);
    const Snapshot before = saved(tags);

    World world(release(1)
                    .component("Box", Kind::string)
                    .relation("Knows", Kind::u8)
                    .resource("Sky", Kind::f32));
    CHECK(load(world, before) == "defaulted Box.value to \"\"\n"
                                 "defaulted Knows.value to 0\n"
                                 "defaulted Sky.value to 0\n");
    CHECK(text_of(world, e1, "Box") == R"({value: ""})");
    CHECK(world.relation("Knows").get(e1, e2) == plain(0));

    CHECK_THAT(refusal(tags, saved(world)), mentions("Box.value of 1v0 is in the save"));
    const Type tag = Type::structure({}, {"value"});
    World again(release(1).component("Box", tag).relation("Knows", tag).resource("Sky", tag));
    CHECK(load(again, saved(world)) ==
          "dropped Box.value\ndropped Knows.value\ndropped Sky.value\n");
    CHECK(again.snapshot().hash() == before.hash());
}

TEST_CASE("a type moves to another aspect", "[evolve]") {
    const Snapshot save = boxed(Kind::u8, plain(7));
    World world(release(1).component("Box", Kind::u8, {.aspect = "cargo"}));
    CHECK(load(world, save) == "converted Box to the aspect cargo\n");
    CHECK(world.aspect("cargo").entities() == Entities{e1});

    World back(save.schema());
    CHECK(load(back, saved(world)) == "converted Box to the aspect main\n");
    CHECK(back.snapshot().hash() == save.hash());
}

TEST_CASE("a type that moves to a transient aspect is dropped once it is declared as removed",
          "[evolve]") {
    World old = world_of(release(1).component("Box").relation("Sees").reader("Eye", "Sees"), 2);
    old.add(e1, "Box");
    old.relation("Sees").add(e1, e2);
    Schema schema = release(1);
    schema.transient("view").component("Box").relation("Sees");
    CHECK(
        refusal(schema.reader("Eye", "Sees"), saved(old)) ==
        R"(the component "Box" is in the save, but is transient now. If its saved values may go, )"
        R"(declare removed("Box"))");
    World world(schema.removed("Box").removed("Sees"));
    CHECK(load(world, saved(old)) == "dropped Box since it is transient now\n"
                                     "dropped Eye since it is transient now\n"
                                     "dropped Sees since it is transient now\n");
    CHECK(world.types(e1).empty());
    CHECK(saved(world).schema() == release(1));
}

TEST_CASE("a type moves between the game and a module", "[evolve]") {
    const Snapshot save = boxed(Kind::u8, plain(7));
    Schema schema = release(1);
    schema.extend(Schema::for_module("boxes", 1).component("Box", Kind::u8)).value();
    World world(schema);
    CHECK(load(world, save).empty());
    CHECK(saved(world).schema().find(Role::component, "Box")->module == "boxes");
    Schema merged = save.schema();
    merged.extend(Schema::for_module("boxes", 1)).value();
    const World back = loaded(merged, saved(world));
    CHECK(text_of(back, e1, "Box") == "{value: 7}");
}

TEST_CASE("a type that the schema lacks is carried on request, until a migration drops it",
          "[evolve]") {
    const Snapshot save = boxed(Kind::u8, plain(7));
    World world(release(1));
    CHECK(load(world, save, {.unknown = stele::Unknown::carry}) == "carried Box\n");
    // A rollback need not say it again.
    CHECK(load(world, world.snapshot()) == "carried Box\n");
    CHECK(saved(world).get(e1, "Box") == plain(7));

    World later =
        loaded(release(2).migration(2, [](Migration& old) { old.drop("Box"); }), saved(world));
    CHECK(saved(later).schema() == release(2));
    CHECK(later.alive(e1));
}

struct Acquainted {
    World old =
        world_of(release(1).relation("Knows", {},
                                     {.allow_self = true, .on_target_despawn = Cleanup::ignore}),
                 3);
    stele::Relation<Value> knows = old.relation("Knows");

    static Schema with(const stele::RelationOptions& options) {
        return release(2).relation("Knows", {}, options);
    }
};

TEST_CASE_METHOD(Acquainted, "a relation's options can change if no pair breaks them", "[evolve]") {
    knows.add(e3, e1);
    knows.add(e2, e1);
    World world(with({.exclusive = true, .ordered = true, .on_target_despawn = Cleanup::cascade}));
    CHECK(load(world, saved(old)) ==
          "migrated the game from version 1 to 2\nconverted Knows to its new options\n");
    CHECK(listed(world.relation("Knows").sources(e1)) == Entities{e3, e2});
    world.despawn(e1);
    CHECK(world.size() == 0);
}

TEST_CASE_METHOD(Acquainted, "two targets break a relation that became exclusive", "[evolve]") {
    knows.add(e1, e3);
    knows.add(e1, e2);
    CHECK(refusal(with({.exclusive = true}), saved(old)) ==
          "Knows of 1v0 has both 3v0 and 2v0 as targets, but the relation is now exclusive; add a "
          "migration for version 2");

    const World world =
        loaded(with({.exclusive = true})
                   .migration(2, [](Migration& save) { save.unlink(e1, "Knows", e3); }),
               saved(old));
    CHECK(world.relation("Knows").target(e1) == e2);
}

TEST_CASE_METHOD(Acquainted, "a self pair breaks a relation that no longer allows it", "[evolve]") {
    knows.add(e2, e2);
    CHECK(refusal(with({}), saved(old)) == "Knows of 2v0 is its own target, which the relation no "
                                           "longer allows; add a migration for version 2");
}

TEST_CASE_METHOD(Acquainted, "a pair with a dead target breaks a release and a cascade",
                 "[evolve]") {
    knows.add(e1, e3);
    knows.add(e2, e3);
    knows.add(e2, e1);
    old.despawn(e3);
    CHECK(refusal(with({}), saved(old)) ==
          "Knows of 1v0 has the dead target 3v0, but the relation now releases such pairs; add a "
          "migration for version 2");
    const auto unlink = [](Migration& save) {
        save.each_pair("Knows", [&](Entity source, Entity target, Value&) {
            if (!save.alive(target)) save.unlink(source, "Knows", target);
        });
    };
    CHECK(loaded(with({}).migration(2, unlink), saved(old)).relation("Knows").size() == 1);
    World world(with({}).accept_drops());
    CHECK_THAT(load(world, saved(old)), mentions("dropped Knows where the target is dead\n"));
    CHECK(world.query<>().with_relation("Knows").entities() == Entities{e2});
    CHECK(listed(world.relation("Knows").targets(e2)) == Entities{e1});
    CHECK(refusal(with({.on_target_despawn = Cleanup::cascade}), saved(old)) ==
          "Knows of 1v0 has the dead target 3v0, but the relation now cascades; add a migration "
          "for version 2");
}

TEST_CASE("a misfit names a pair, a resource or a reader", "[evolve]") {
    const auto schema = [](std::uint32_t version, const Type& payload, const Type& sky) {
        return release(version)
            .relation("Owes", payload)
            .reader("Bank", "Owes")
            .resource("Sky", sky);
    };
    World old = world_of(schema(1, Kind::i32, Kind::i32), 2);
    old.relation("Owes").add(e1, e2, plain(-1));
    old.set_resource("Sky", plain(-1));
    const std::string rest =
        " is -1, which does not fit its new type u8; add a migration for version 2";
    CHECK(refusal(schema(2, Kind::i32, Kind::u8), saved(old)) == "Sky.value" + rest);
    CHECK(refusal(schema(2, Kind::u8, Kind::i32), saved(old)) == "Bank.value.value" + rest);
    CHECK(old.reader("Bank").next());
    CHECK(refusal(schema(2, Kind::u8, Kind::i32), saved(old)) == "Owes.value of 1v0 -> 2v0" + rest);
}

TEST_CASE("a reader that reads another relation now loses its unread events only if told to",
          "[evolve]") {
    const Schema both = release(1).relation("Sees").relation("Hears");
    World old = world_of(Schema(both).reader("Log", "Sees"), 2);
    old.relation("Sees").add(e1, e2);
    Schema other = Schema(both).reader("Log", "Hears");
    CHECK(
        refusal(other, saved(old)) ==
        "the reader Log has unread events of Sees, but reads Hears now; raise the version, and add "
        "a migration for version 2");
    const auto drop = [](Migration& save) { save.drop("Log"); };
    CHECK(
        loaded(Schema(other).set_version(2).migration(2, drop), saved(old)).reader("Log").empty());
    World world(other.accept_drops());
    CHECK(load(world, saved(old)) == "dropped Log since it reads another relation now\n");
    CHECK(world.reader("Log").empty());
}

TEST_CASE("a report has each note once, by kind and then subject", "[evolve]") {
    const Type old_item = Type::structure({{"n", Kind::u8}, {"rust", Kind::boolean}});
    World old = world_of(release(1).component("Sack", Type::list(old_item)).component("Old"), 2);
    for (const Entity entity : {e1, e2}) {
        old.add(entity, "Sack", plain(list({{}, {}})));
        old.add(entity, "Old");
    }
    const Type item = Type::structure({{"count", Kind::u16, {"n"}}, {"worth", Kind::u8}}, {"rust"});
    World world(release(2).component("Bag", Type::list(item)).was("Sack").resource("Sky", {}));
    LoadReport report;
    REQUIRE(world.restore(saved(old), {.unknown = stele::Unknown::carry, .report = &report}));
    CHECK(to_text(report) == "migrated the game from version 1 to 2\n"
                             "renamed Bag from Sack\n"
                             "renamed Bag.value[].count from n\n"
                             "converted Bag.value[].count from u8 to u16\n"
                             "defaulted Bag.value[].worth to 0\n"
                             "defaulted Sky\n"
                             "dropped Bag.value[].rust\n"
                             "carried Old\n");
    CHECK(report.has(LoadReport::What::migrated, ""));
    CHECK(report.has(LoadReport::What::dropped, "Bag.value[].rust"));
    CHECK_FALSE(report.has(LoadReport::What::dropped, "Old"));

    REQUIRE(world.restore(World(world.schema()).snapshot(), {.report = &report}));
    CHECK(report.empty());
}

} // namespace test::releases::declarations
