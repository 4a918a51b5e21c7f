// What a migration can do to a save.
#include "evolve/releases.hpp"

#include <functional>

namespace test::releases::migrations {

struct Village {
    static Schema types(std::uint32_t version) {
        Schema schema = release(version).component("Age", Kind::u8).component("Tag");
        schema.relation("Owes", Kind::u8, {.ordered = true}).reader("Bank", "Owes");
        schema.relation("In", {}, {.exclusive = true, .on_target_despawn = Cleanup::cascade});
        schema.relation("Recalls", {}, {.on_target_despawn = Cleanup::ignore});
        return schema.resource("Day", Kind::u8);
    }

    World old = world_of(types(1), 4);

    Village() {
        for (const Entity entity : {e3, e1, e2}) old.add(entity, "Age", plain(entity.index()));
        old.relation("Owes").add(e3, e2, plain(32));
        old.relation("Owes").add(e1, e3, plain(13));
        old.relation("Owes").add(e1, e2, plain(12));
        old.set_resource("Day", plain(5));
    }

    World after(const std::function<void(Migration&)>& step) {
        return loaded(types(2).migration(2, step), saved(old));
    }
    std::string error_of(const std::function<void(Migration&)>& step) {
        return refusal(types(2).migration(2, step), saved(old));
    }
};

TEST_CASE("a migration has the world's context, and the save as it was", "[evolve]") {
    int scale = 10;
    Schema schema = release(2).component("Box", Kind::i32).migration(2, [](Migration& save) {
        Value& box = *save.find(e1, "Box");
        box["value"] = box["value"].as_int() * save.context().get<int>();
        CHECK(save.saved().get(e1, "Box") == plain(7));
        CHECK(save.saved().schema().version() == 1);
        CHECK(save.saved().metadata().at("place") == "cave");
        CHECK_FALSE(save.importing());
    });
    World world(schema, {.context = &scale});
    load(world, boxed(Kind::u8, plain(7)).with_metadata({{"place", "cave"}}));
    CHECK(world.get(e1, "Box") == plain(70));
}

TEST_CASE_METHOD(Village, "a migration finds, sets and removes components", "[evolve]") {
    const World world = after([](Migration& save) {
        CHECK(save.entities() == Entities{e1, e2, e3, e4});
        CHECK(save.entities("Age") == Entities{e1, e2, e3});
        CHECK(save.find(e4, "Age") == nullptr);
        CHECK(save.set(e4, "Age", plain(40)));
        CHECK(save.set(e1, "Age", plain(10)));
        CHECK(save.set(e1, "Tag"));
        CHECK_FALSE(save.set(Entity(1, 1), "Age"));
        CHECK(save.remove(e2, "Age"));
        CHECK_FALSE(save.remove(e2, "Age"));
    });
    CHECK(world.get(e1, "Age") == plain(10));
    CHECK(world.has(e1, "Tag"));
    CHECK_FALSE(world.has(e2, "Age"));
    CHECK(world.get(e4, "Age") == plain(40));
}

TEST_CASE_METHOD(Village, "each visits those that had the component at its start and still do",
                 "[evolve]") {
    after([](Migration& save) {
        Entities visited;
        save.each("Age", [&](Entity entity, Value&) {
            visited.push_back(entity);
            save.despawn(e2);
            save.set(e4, "Age");
            save.remove(entity, "Age");
        });
        CHECK(visited == Entities{e1, e3});
    });
}

TEST_CASE_METHOD(Village, "a migration reads, sets and resets resources", "[evolve]") {
    const auto day = [&](void (*step)(Migration&)) { return after(step).resource("Day"); };
    CHECK(day([](Migration& save) { save.resource("Day")["value"] = 6; }) == plain(6));
    CHECK(day([](Migration& save) { save.set_resource("Day", plain(7)); }) == plain(7));
    CHECK(day([](Migration& save) { save.drop("Day", Role::resource); }) == plain(0));
    const auto look = [](Migration& save) {
        CHECK(*save.find_resource("Day") == plain(5));
        CHECK(save.find_resource("Night") == nullptr);
        CHECK(misuse([&] { (void)save.resource("Night"); }) ==
              R"(the save has no resource "Night"; ask find_resource)");
    };
    loaded(types(2).resource("Night", Kind::u8).migration(2, look), saved(old));
}

TEST_CASE_METHOD(Village, "a migration sees both orders of a relation, and appends to them",
                 "[evolve]") {
    const World world = after([](Migration& save) {
        CHECK(save.targets("Owes", e1) == Entities{e3, e2});
        CHECK(save.sources("Owes", e2) == Entities{e3, e1});
        CHECK(*save.payload(e1, "Owes", e2) == plain(12));
        CHECK(save.payload(e2, "Owes", e1) == nullptr);
        CHECK(save.link(e4, "Owes", e2, plain(42)));
        CHECK(save.link(e3, "Owes", e2, plain(1)));
        CHECK(save.unlink(e1, "Owes", e3));
        CHECK_FALSE(save.unlink(e1, "Owes", e3));
        CHECK(save.link(e1, "Owes", e3));
        CHECK_FALSE(save.link(e1, "Owes", e1));
        CHECK_FALSE(save.link(e1, "Owes", Entity()));
        CHECK_FALSE(save.link(Entity(9, 0), "Owes", e1));
    });
    CHECK(listed(world.relation("Owes").sources(e2)) == Entities{e3, e1, e4});
    CHECK(listed(world.relation("Owes").targets(e1)) == Entities{e2, e3});
    CHECK(world.relation("Owes").get(e3, e2) == plain(1));
}

TEST_CASE_METHOD(Village, "each_pair visits the pairs that were there at its start and still are",
                 "[evolve]") {
    const World world = after([](Migration& save) {
        Entities visited;
        save.each_pair("Owes", [&](Entity source, Entity target, Value& payload) {
            visited.insert(visited.end(), {source, target});
            payload["value"] = payload["value"].as_int() + 100;
            save.unlink(e1, "Owes", e2);
            save.link(e4, "Owes", e1);
        });
        CHECK(visited == Entities{e1, e3, e3, e2});
    });
    CHECK(world.relation("Owes").get(e3, e2) == plain(132));
}

TEST_CASE_METHOD(Village, "a migration's link replaces no target of an exclusive relation",
                 "[evolve]") {
    CHECK(error_of([](Migration& save) {
              save.link(e1, "In", e2);
              save.link(e1, "In", e3);
          }) == "In of 1v0 has both 2v0 and 3v0 as targets, but the relation is now exclusive; see "
                "to that in the migration for version 2");
}

TEST_CASE_METHOD(Village, "a migration edits unread events, and causes none", "[evolve]") {
    World world = after([](Migration& save) {
        save.link(e4, "Owes", e1);
        std::vector<Value>& events = save.unread("Bank");
        events.resize(1);
        events[0]["value"]["value"] = 99;
    });
    CHECK(texts_of(world.snapshot().unread("Bank")) ==
          Texts{"{source: 3v0, target: 2v0, event: added, value: {value: 99}}"});
}

TEST_CASE_METHOD(Village, "a migration's despawn releases, cascades and ignores", "[evolve]") {
    old.relation("In").add(e3, e2);
    old.relation("In").add(e2, e3);
    old.relation("Recalls").add(e4, e3);
    const World world = after([](Migration& save) {
        CHECK(save.despawn(e2));
        CHECK_FALSE(save.despawn(e2));
        CHECK_FALSE(save.alive(e3));
        CHECK(save.entities("Age") == Entities{e1});
        CHECK(save.targets("Owes", e1).empty());
    });
    CHECK(world.size() == 2);
    CHECK(world.relation("Owes").size() == 0);
    CHECK(listed(world.relation("Recalls").targets(e4)) == Entities{e3});
}

TEST_CASE_METHOD(Village, "a migration's spawn revives no handle, and inherits nothing",
                 "[evolve]") {
    old.relation("Recalls").add(e1, e2);
    old.despawn(e4);
    World world = after([](Migration& save) {
        save.despawn(e2);
        CHECK(save.spawn() == Entity(2, 1));
        CHECK(save.spawn() == Entity(4, 1));
        CHECK(save.despawn(save.spawn()));
        CHECK_FALSE(save.alive(e2));
    });
    CHECK(world.types(Entity(2, 1)).empty());
    CHECK(world.sources(Entity(2, 1)).empty());
    CHECK(world.spawn() == Entity(5, 1));
}

TEST_CASE_METHOD(Village, "drop empties a type that the game still declares", "[evolve]") {
    World world = after([](Migration& save) {
        save.drop("Age");
        save.drop("Owes", Role::relation);
        save.drop("Bank", Role::reader);
        save.set(e4, "Age");
    });
    CHECK(world.query<>().with("Age").entities() == Entities{e4});
    CHECK(world.relation("Owes").size() == 0);
    CHECK(world.reader("Bank").empty());
}

TEST_CASE("values have to fit only after the last migration", "[evolve]") {
    Schema schema = release(3).component("Size", Kind::u8).removed("Passing");
    schema.migration(2, [](Migration& save) {
        save.set(e1, "Passing", object({{"word", "four"}}));
        save.set(e1, "Size", plain("unknown"));
        save.drop("Box");
    });
    schema.migration(3, [](Migration& save) {
        save.set(e1, "Size", plain((*save.find(e1, "Passing"))["word"].as_string().size()));
        save.drop("Passing");
    });
    World world = loaded(schema, boxed({}, {}));
    CHECK(world.get(e1, "Size") == plain(4));
    CHECK(saved(world).schema() == schema);
}

TEST_CASE_METHOD(Village, "a misspelt type is an error in every call", "[evolve]") {
    CHECK(
        error_of([](Migration& save) { (void)save.entities("Ages"); }) ==
        R"(the migration of the game to version 2: the component "Ages" is neither in the save )"
        R"(nor in the schema; did you mean "Age"? If other saves have it, declare removed("Ages"))");
    const std::vector<void (*)(Migration&)> steps{
        [](Migration& save) { save.each("Typo", [](Entity, Value&) {}); },
        [](Migration& save) { (void)save.find(e1, "Typo"); },
        [](Migration& save) { save.set(e1, "Typo"); },
        [](Migration& save) { save.remove(e1, "Typo"); },
        [](Migration& save) { (void)save.find_resource("Typo"); },
        [](Migration& save) { save.set_resource("Typo", {}); },
        [](Migration& save) { save.link(e1, "Typo", e2); },
        [](Migration& save) { save.unlink(e1, "Typo", e2); },
        [](Migration& save) { (void)save.payload(e1, "Typo", e2); },
        [](Migration& save) { (void)save.targets("Typo", e1); },
        [](Migration& save) { (void)save.sources("Typo", e1); },
        [](Migration& save) { save.each_pair("Typo", [](Entity, Entity, Value&) {}); },
        [](Migration& save) { (void)save.unread("Typo"); },
        [](Migration& save) { save.each_input("Typo", [](Value&) {}); },
        [](Migration& save) { save.drop("Typo"); },
        [](Migration& save) { save.drop("Typo", Role::reader); }};
    for (const auto step : steps) {
        CHECK_THAT(error_of(step), mentions(R"("Typo" is neither in the save nor in the schema)"));
        CHECK(loaded(types(2).removed("Typo").migration(2, step), saved(old)).snapshot().hash() ==
              old.snapshot().hash());
    }
    CHECK_THAT(error_of([](Migration& save) { (void)save.entities("Owes"); }),
               mentions(R"(the component "Owes" is neither)"));
}

TEST_CASE_METHOD(Village, "what a migration leaves must be a valid world", "[evolve]") {
    CHECK(error_of([](Migration& save) { save.set(e2, "Age", plain(300)); }) ==
          "Age.value of 2v0 is 300, which does not fit its new type u8; see to that in the "
          "migration for version 2");
    CHECK_THAT(error_of([](Migration& save) { *save.find(e2, "Age") = 3; }),
               mentions("Age of 2v0 is 3, which does not fit its new type {value: u8}"));
    CHECK_THAT(error_of([](Migration& save) { save.unread("Bank").emplace_back(3); }),
               mentions("Bank has an event that is no object"));
    CHECK_THAT(error_of([](Migration& save) { save.unread("Bank")[0]["source"] = Entity(); }),
               mentions("Bank"));
}

TEST_CASE_METHOD(Village, "an error that a migration returns keeps its code, and ends the chain",
                 "[evolve]") {
    Schema schema = types(3).migration(3, [](Migration&) { FAIL_CHECK("it ran"); });
    schema.migration(2, [](Migration&) -> Result<void> {
        return stele::Error(ErrorCode::not_found, "no such map");
    });
    CHECK(refusal(schema, saved(old), ErrorCode::not_found) ==
          "the migration of the game to version 2: no such map");
}

TEST_CASE_METHOD(Village, "whatever a migration throws fails the load", "[evolve]") {
    const std::string place = "the migration of the game to version 2: ";
    CHECK(error_of([](Migration&) { throw std::runtime_error("no luck"); }) == place + "no luck");
    CHECK(error_of([](Migration&) { throw 7; }) == place + "an exception was thrown");
    CHECK(error_of([](Migration& save) { (void)save.resource("Day").as_bool(); }) ==
          place + "the value {value: 5} was read as a bool");
}

TEST_CASE_METHOD(Village, "a migration cannot change the world that is loading", "[evolve]") {
    World* loading = nullptr;
    World world(types(2).migration(2, [&](Migration&) { loading->spawn(); }));
    loading = &world;
    CHECK_THAT(refusal(world, saved(old)), mentions("the migration of the game to version 2: "));
}

} // namespace test::releases::migrations
