#include "support/catch.hpp"
#include "support/game.hpp"

#include <algorithm>

namespace test::building {

using stele::Entity;
using stele::Value;

const Entity hero(1, 0);
const Entity goblin(2, 0);
const Entity sword(3, 0);

struct ThreeEntities {
    stele::SnapshotBuilder builder{game_schema()};
    ThreeEntities() {
        for (const Entity entity : {sword, hero, goblin}) builder.spawn(entity).value();
    }
};

TEST_CASE_METHOD(ThreeEntities, "a builder makes the snapshot that a world would", "[snapshot]") {
    for (const auto& [entity, name] :
         {std::pair(hero, "Hero"), {goblin, "Goblin"}, {sword, "Sword"}}) {
        REQUIRE(builder.add(entity, "Name", Value::object({{"text", name}})));
    }
    REQUIRE(builder.add(hero, "Position", Value::object({{"y", 2}, {"x", 1}})));
    REQUIRE(builder.add(goblin, "Health", Value::object({{"hp", 30.0}})));
    CHECK_FALSE(builder.add(goblin, "Bag", Value::object({{"things", Value::list({hero, 5})}})));
    REQUIRE(builder.add(sword, "Frozen"));
    REQUIRE(builder.link(goblin, "Likes", hero, Value::object({{"amount", 0.5}})));
    REQUIRE(builder.link(sword, "ChildOf", hero));
    REQUIRE(builder.set_resource("Clock", Value::object({{"turn", 7}})));
    CHECK(builder.build()->hash() == small_world().hash());
}

TEST_CASE("a snapshot lists both sides of a relation as its world does", "[snapshot]") {
    stele::World world(game_schema());
    const std::vector<Entity> all = world.spawn_many(2500);
    auto likes = world.relation<Likes>();
    // One source has several pages of pairs, and a few targets have sources in no order.
    for (std::size_t i = 0; i < all.size(); ++i) {
        const Entity scattered = all[i * 997 % all.size()];
        likes.add(all[1100], scattered, {});
        likes.add(scattered, all[i % 7], {});
    }
    for (std::size_t i = 5; i < all.size(); i += 50) world.despawn(all[i]);
    const stele::Snapshot saved = world.snapshot();
    for (const Entity entity : all) {
        std::vector<Entity> targets;
        for (const stele::Pair& pair : saved.pairs("Likes", entity)) targets.push_back(pair.target);
        REQUIRE(std::ranges::equal(targets, likes.targets(entity)));
        REQUIRE(std::ranges::equal(saved.sources("Likes", entity), likes.sources(entity)));
    }
}

TEST_CASE("a snapshot follows a path as a world does", "[snapshot]") {
    stele::World world(game_schema());
    const Entity owner = world.spawn(Bag{{hero}, {{"rope", 2}}});
    const stele::Snapshot saved = world.snapshot();
    const std::string map =
        saved.schema().find(stele::Role::component, "Bag")->type.fields()[1].name;
    CHECK(saved.get_field(owner, "Bag", "things[0]") == Value(hero));
    CHECK(saved.get_field(owner, "Bag", map + "[\"rope\"]") == Value(2));
    CHECK_FALSE(saved.get_field(owner, "Bag", "things[1]"));
    CHECK_THAT(misuse([&] { (void)saved.get_field(owner, "Bag", "thngs"); }), mentions("thngs"));
}

TEST_CASE("a name in a std::string adds that component, and is not one itself", "[snapshot]") {
    stele::World world(game_schema().component<std::string>("Text"));
    const Entity entity = world.spawn();
    stele::Commands later(world);
    later.add(entity, std::string("Health"));
    world.add(entity, std::string("Frozen"));
    later.apply();
    CHECK((world.has<Frozen>(entity) && world.has<Health>(entity) && !world.has(entity, "Text")));
    CHECK(world.add<std::string>(entity, "words"));
}

TEST_CASE("a snapshot is read without C++ types", "[snapshot]") {
    const stele::Snapshot world = small_world();
    CHECK(world.entities() == Entities{hero, goblin, sword});
    CHECK(world.get(goblin, "Health") == Value::object({{"hurt", false}, {"hp", 30}}));
    CHECK(world.get(sword, "Frozen") == Value::object({}));
    CHECK(world.get_field(goblin, "Health", "hp") == Value(30));
    CHECK_FALSE(world.get(hero, "Frozen"));
    CHECK_FALSE(world.get({1, 1}, "Name"));
    CHECK(world.resource("Clock")["turn"] == 7);
    CHECK(world.pairs("Likes", goblin).at(0).payload["amount"] == 0.5F);
    CHECK(world.sources("ChildOf", hero) == Entities{sword});
    CHECK(world.all_targets("Likes") == Entities{hero});
    CHECK(world.types(sword).size() == 3);
    CHECK(world.tables().size() == 3);
    CHECK(world.usage(stele::Role::component, "Name").count == 3);
    CHECK(world.usage(stele::Role::component, "Health").bytes == 5);
    CHECK_THAT(misuse([&] { (void)world.get(hero, "Mana"); }),
               mentions("no component named \"Mana\""));
}

TEST_CASE_METHOD(ThreeEntities, "a builder names the place of a bad value", "[snapshot]") {
    const auto add = [&](std::string_view type, const char* field, Value value) {
        return failure(builder.add(hero, type, Value::object({{field, std::move(value)}})));
    };
    const Value gold = Value::list({"gold", 1});
    CHECK(add("Health", "hp", 1.5) == "Health.hp of 1v0: 1.5 does not fit i32");
    CHECK(add("Health", "mana", 1) == "Health of 1v0: unknown field \"mana\"");
    CHECK(add("Position", "x", 1e39) == "Position.x of 1v0: 1e+39 does not fit f32");
    CHECK(add("Terrain", "cells", Value::list({1, -1})) ==
          "Terrain.cells[1] of 1v0: -1 does not fit u16");
    CHECK(add("Bag", "coins", Value::list({gold, gold})) ==
          "Bag.coins of 1v0: the key \"gold\" is given twice");
    CHECK(add("Mana", "x", 1) == "unknown component \"Mana\"");
    CHECK_THAT(failure(builder.spawn({1, 4})), mentions("1v4: it has the same index as 1v0"));
    CHECK_THAT(failure(builder.add({9, 0}, "Frozen")), mentions("has not been spawned"));
}

TEST_CASE("a builder cannot get a broken graph past the validator", "[snapshot]") {
    const auto link = [](std::string_view relation, const Entities& targets) {
        ThreeEntities draft;
        for (const Entity target : targets) draft.builder.link(hero, relation, target).value();
        return failure(draft.builder.build());
    };
    CHECK(link("Likes", {{9, 0}}) == "Likes of 1v0: the target 9v0 is not alive");
    CHECK(link("Likes", {{2, 1}}) == "Likes of 1v0: the target 2v1 is not alive");
    CHECK(link("Likes", {goblin, sword, goblin}) == "Likes of 1v0 lists the target 2v0 twice");
    CHECK(link("Likes", {hero}) == "Likes of 1v0: it is its own target, which needs allow_self");
    CHECK(link("Remembers", {Entity()}) == "Remembers of 1v0: the target is null");
    CHECK_THAT(link("Remembers", {{2, 1}}), mentions("the target 2v1 has not lived yet"));
    CHECK(link("ChildOf", {goblin, sword}) ==
          "ChildOf of 1v0: the relation is exclusive, but has both 2v0 and 3v0 as targets");
}

TEST_CASE_METHOD(ThreeEntities, "a dead handle that the world mentions never comes alive again",
                 "[snapshot]") {
    REQUIRE(builder.add(hero, "Bag",
                        Value::object({{"things", Value::list({Entity(4, 6), Entity(4, 2)})}})));
    REQUIRE(builder.link(hero, "Remembers", {6, 0}));
    stele::World world(game_schema());
    REQUIRE(world.restore(*builder.build()));
    CHECK(world.spawn_many(3) == Entities{{4, 7}, {5, 0}, {6, 1}});
}

} // namespace test::building
