#include "support/checked.hpp"
#include "world/fixture.hpp"

namespace test::aspects {

using stele::Lookup;
using stele::Schema;

TEST_CASE_METHOD(FourEntities, "an aspect has its own tables over the same entities", "[aspects]") {
    const Entity lamp = world.spawn(Position{}, Glow{1});
    round_trip(world);
    CHECK(world.aspects() == std::vector<std::string>{"main", "render"});
    std::vector<std::string> homes;
    for (const stele::Table& table : world.snapshot().tables()) {
        if (table.entities == Entities{lamp}) {
            homes.push_back(table.aspect + ":" + table.types.at(0)->name);
        }
    }
    CHECK(homes == std::vector<std::string>{":Position", "render:Glow"});
}

TEST_CASE_METHOD(FourEntities, "a type has one owner, fixed once the world exists", "[aspects]") {
    CHECK_THAT(misuse([] { game_schema().component<Glow>("Glow", {.aspect = "audio"}); }),
               mentions("Glow"));
    CHECK_THAT(misuse([] { game_schema().transient("render").component("Halo"); }),
               mentions("render"));
    CHECK_THAT(failure(world.extend(Schema().component<Glow>("Glow"))),
               mentions("Glow is already declared"));
    CHECK(world.schema().find(stele::Role::component, "Glow")->options.aspect == "render");
}

TEST_CASE("strict aspects make an unowned type an error", "[aspects]") {
    Schema owned;
    owned.component<Position>("Position", {.aspect = stele::main_aspect}).resource<Clock>("Clock");
    owned.transient("render").component<Glow>("Glow");
    World world(owned, {.strict_aspects = true});
    const Entity entity = world.spawn(Position{});
    round_trip(world);
    CHECK(visited(world.aspect("main").with<Position>()) == Entities{entity});
    CHECK(world.extend(Schema().relation<Likes>("Likes", {.aspect = "main"})));
    CHECK_THAT(failure(world.extend(Schema().relation<Needs>("Needs"))),
               mentions("Needs names no aspect"));
    CHECK_THAT(misuse([&] { World(owned.component<Frozen>("Frozen"), {.strict_aspects = true}); }),
               mentions("Frozen names no aspect"));
}

TEST_CASE_METHOD(FourEntities,
                 "an entity joins an aspect with its first type and leaves with its last",
                 "[aspects]") {
    const auto members = [&] {
        round_trip(world);
        CHECK(visited(world.aspect("main")) == Entities{a, b, c, d});
        return visited(world.aspect("render"));
    };
    CHECK(members().empty());
    world.relation<Lights>().add(a, b);
    CHECK(members() == Entities{a});
    world.set(a, Glow{1});
    world.relation<Lights>().remove(a, b);
    CHECK(members() == Entities{a});
    world.remove<Glow>(a);
    CHECK(members().empty());
    world.set(a, Glow{2});
    CHECK(members() == Entities{a});
}

TEST_CASE_METHOD(FourEntities, "a change in one aspect moves no row in another", "[aspects]") {
    const Entities lamps = world.spawn_many(3, Position{}, Glow{1});
    round_trip(world);
    const auto* at = world.get<Position>(lamps[0]);
    world.remove<Glow>(lamps[0]);
    world.relation<Lights>().add(lamps[0], a);
    CHECK(world.get<Position>(lamps[0]) == at);
    CHECK(visited(world.query<Position>()) == lamps);

    const Glow* glow = world.edit<Glow>(lamps[2]);
    world.add<Frozen>(lamps[2]);
    CHECK(world.get<Glow>(lamps[2]) == glow);
    CHECK(visited(world.query<Glow>()) == Entities{lamps[2], lamps[1]});
}

TEST_CASE_METHOD(FourEntities, "despawn and cleanup reach every aspect", "[aspects]") {
    world
        .extend(Schema().relation(
            "Feeds", {}, {.on_target_despawn = stele::Cleanup::cascade, .aspect = "power"}))
        .value();
    world.set(b, Glow{});
    world.relation("Feeds").add(b, a);
    world.relation<Lights>().add(c, b);
    round_trip(world);
    world.despawn(a);
    CHECK((!world.alive(b) && world.alive(c)));
    CHECK((world.aspect("render").empty() && world.aspect("power").empty()));
    round_trip(world);
}

TEST_CASE_METHOD(FourEntities,
                 "an aspect is counted and enumerated, and an entity dumped across aspects",
                 "[aspects]") {
    const Entity lamp = world.spawn(Position{1, 2}, Glow{0.5F}, Frozen{}, stele::PairTo<Lights>(a));
    world.set(b, Glow{});
    world.relation<Likes>().add(c, lamp, {});
    round_trip(world);
    const World& seen = world;
    CHECK(seen.aspect("main").count() == 5);
    CHECK(seen.aspect("render").entities() == Entities{b, lamp});
    std::string names;
    for (const stele::Declaration* type : seen.types(lamp)) names += type->name + " ";
    CHECK(names == "Frozen Glow Lights Position ");
    CHECK(seen.dump(lamp) == "5v0\n"
                             "    Frozen\n"
                             "    Glow           {strength: 0.5}\n"
                             "    Position       {x: 1, y: 2}\n"
                             "    Lights -> 1v0\n"
                             "    Likes <- 3v0\n");
    world.despawn(lamp);
    CHECK((seen.dump(lamp) == "5v0 (dead)\n" && seen.types(lamp).empty()));
    CHECK_THAT(misuse_in(world, [&] { (void)seen.aspect("audio"); }),
               mentions("no aspect named \"audio\""));
}

TEST_CASE_METHOD(FourEntities,
                 "a query, filter or batch that mixes aspects names both types and aspects",
                 "[aspects]") {
    world.set(a, Position{});
    const auto placed = world.query<Position>();
    const auto both = mentions("Position (in the main aspect) and Glow (in aspect render)");
    CHECK_THAT(misuse_in(world, [&] { (void)world.query<Position, stele::Optional<Glow>>(); }),
               both);
    CHECK_THAT(misuse_in(world, [&] { (void)placed.with("Glow"); }), both);
    CHECK_THAT(misuse_in(world, [&] { (void)placed.without<Glow>(); }), both);
    CHECK_THAT(misuse_in(world, [&] { (void)placed.any_of<Frozen, Glow>(); }), both);
    CHECK_THAT(misuse_in(world, [&] { (void)placed.batch().add(Glow{}); }), both);
    CHECK_THAT(misuse_in(world, [&] { (void)placed.batch().remove<Glow>(); }), both);
    CHECK_THAT(misuse_in(world, [&] { (void)placed.with_relation<Lights>(b); }),
               mentions("Lights (in aspect render)"));
    CHECK_THAT(misuse_in(world, [&] { (void)world.aspect("render").with<Position>(); }),
               mentions("aspect render and Position (in the main aspect)"));
    CHECK_THAT(misuse_in(world, [&] { (void)world.query<>().without<Glow>().count(); }),
               mentions("needs a Lookup for Glow"));
}

TEST_CASE_METHOD(FourEntities, "a look-up term reads or filters on another aspect's type",
                 "[aspects]") {
    for (const Entity entity : {a, b, c}) world.set(entity, Glow{});
    for (const Entity entity : {d, c, a}) world.set(entity, Position{3, 0});
    world.relation<Likes>().add(b, d, {});
    round_trip(world);
    world.query<Glow, Lookup<const Position>>().each(
        [](Glow& glow, const Position& at) { glow.strength = at.x; });
    std::vector<float> sums;
    for (auto [entity, glow, at] : world.query<Glow, stele::Optional<Lookup<Position>>>()) {
        sums.push_back(glow.strength + (at == nullptr ? -1 : at->x));
    }
    CHECK(sums == std::vector<float>{6, -1, 6});
    const auto glowing = world.query<Glow>();
    CHECK(visited(glowing.with<Lookup<Position>>()) == Entities{a, c});
    CHECK(visited(glowing.without(stele::lookup("Position"))) == Entities{b});
    CHECK(visited(glowing.with_relation<Lookup<Likes>>(d)) == Entities{b});
    CHECK(visited(glowing.without_relation<Lookup<Likes>>()) == Entities{a, c});
}

} // namespace test::aspects
