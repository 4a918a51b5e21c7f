#include "support/checked.hpp"
#include "world/fixture.hpp"

namespace test::entities {

struct Tracked {
    int number = 0;
    std::shared_ptr<int> counter;
};
STELE_FIELDS(Tracked, number, transient(counter));

TEST_CASE_METHOD(FourEntities,
                 "a dead or null handle reads as nothing, and cannot be written or despawned",
                 "[entities]") {
    world.set(a, Position{1, 2});
    world.relation<Likes>().add(a, b, {1});
    world.relation<Likes>().add(b, a, {1});
    REQUIRE(world.despawn(a));
    round_trip(world);
    for (const Entity gone : {a, Entity(), Entity(1, 1), Entity(4000000000, 0)}) {
        CAPTURE(gone);
        CHECK_FALSE(world.alive(gone));
        CHECK_FALSE(world.has<Position>(gone));
        CHECK(world.get<Position>(gone) == nullptr);
        CHECK(world.edit<Glow>(gone) == nullptr);
        CHECK_FALSE(world.set(gone, Position{}));
        CHECK_FALSE(world.remove<Position>(gone));
        CHECK(world.relation<Likes>().targets(gone).empty());
        CHECK(world.relation<Likes>().sources(gone).empty());
        CHECK(world.relation<ChildOf>().depth(gone) == 0);
        CHECK(world.relation<Likes>().sources(gone).back() == Entity());
        CHECK(world.relation<Likes>().payloads(gone).empty());
        CHECK(world.relation<Likes>().get(gone, b) == nullptr);
        CHECK(world.relation<Likes>().get(b, gone) == nullptr);
        CHECK(world.relation<ChildOf>().target(gone) == Entity());
        CHECK(world.relation<ChildOf>().descendants(gone).empty());
        CHECK(world.sources(gone).empty());
        CHECK(world.types(gone).empty());
        CHECK_FALSE(world.query<>().contains(gone));
        CHECK_FALSE(world.despawn(gone));
    }
}

TEST_CASE_METHOD(FourEntities, "a slot's new tenant inherits nothing", "[entities]") {
    world.set(b, Position{1, 2});
    world.set(b, Glow{1});
    world.relation<Likes>().add(b, a, {1});
    world.relation<Likes>().add(a, b, {1});
    world.despawn(b);
    if (GENERATE(false, true)) round_trip(world);
    const Entity tenant = world.spawn();
    CHECK(tenant == Entity(b.index(), 1));
    CHECK_FALSE(world.has<Position>(tenant));
    CHECK_FALSE(world.has<Glow>(tenant));
    CHECK(world.relation<Likes>().targets(tenant).empty());
    CHECK(world.relation<Likes>().sources(tenant).empty());
}

TEST_CASE_METHOD(FourEntities, "an entity lives until despawned, even with no components",
                 "[entities]") {
    world.set(a, Position{});
    world.remove<Position>(a);
    round_trip(world);
    CHECK(world.alive(a));
    CHECK(world.size() == 4);
}

TEST_CASE_METHOD(FourEntities, "a spawn takes the lowest free index", "[world]") {
    const Entities many = world.spawn_many(9000);
    for (const Entity entity : {many[8000], b, many[4200], d}) world.despawn(entity);
    round_trip(world);
    CHECK(world.spawn_many(5) == Entities{{2, 1}, {4, 1}, {4205, 1}, {8005, 1}, {9005, 0}});
}

TEST_CASE("a slot whose generation would wrap is retired", "[world]") {
    stele::SnapshotBuilder builder(game_schema());
    const Entity old(1, Entity::retired - 1);
    REQUIRE(builder.spawn(old));
    World world(game_schema());
    REQUIRE(world.restore(*builder.build()));
    world.despawn(old);

    World other(game_schema());
    REQUIRE(other.restore(*stele::from_json(stele::to_json(world.snapshot()))));
    CHECK(world.spawn() == Entity(2, 0));
    CHECK(other.spawn() == Entity(2, 0));
}

TEST_CASE("max_entities is a cap, and a bulk spawn over it spawns nothing", "[entities]") {
    World world(game_schema(), {.max_entities = 2});
    CHECK(world.spawn_many(3, Position{}).empty());
    CHECK(world.spawn_many(2, Position{}).size() == 2);
    round_trip(world);
    CHECK(world.spawn() == Entity());
    world.despawn({1, 0});
    CHECK(stele::Template(world).spawn_many(2).empty());
    CHECK(world.spawn() == Entity(1, 1));
    CHECK_THAT(failure(world.restore(small_world())),
               mentions("3 entities, but this world's max_entities is 2"));
    CHECK(world.size() == 2);
}

TEST_CASE("a world refuses a slot past its max_index before it allocates for it", "[world]") {
    stele::SnapshotBuilder builder(game_schema(),
                                   {.max_bytes = UINT64_MAX, .max_index = UINT32_MAX});
    REQUIRE(builder.spawn({4000000000, 0}));
    World world(game_schema(), {.max_index = 2});
    CHECK_THAT(failure(world.restore(*builder.build())), mentions("slot 4000000000"));
    CHECK(world.spawn_many(2).size() == 2);
    CHECK(world.spawn() == Entity());
}

TEST_CASE_METHOD(FourEntities, "add keeps a value that is there, and set replaces it", "[world]") {
    CHECK(world.add(a, Name{"first"}));
    CHECK_FALSE(world.add(a, Name{"second"}));
    CHECK(world.get<Name>(a)->text == "first");
    CHECK(world.set(a, Name{"third"}));
    CHECK(world.set(b, *world.get<Name>(a)));
    CHECK(world.get<Name>(b)->text == "third");
}

TEST_CASE("the world destroys each component exactly once", "[world]") {
    const auto counter = std::make_shared<int>();
    {
        World world(game_schema().component<Tracked>("Tracked"));
        const Snapshot empty = world.snapshot();
        const Entities all = world.spawn_many(3000, Tracked{1, counter});
        world.set(all[0], Frozen{});
        world.set(all[1], Tracked{2, counter});
        world.remove<Tracked>(all[2]);
        world.despawn(all[3]);
        CHECK(counter.use_count() == 2999);
        REQUIRE(world.restore(empty));
        CHECK(counter.use_count() == 1);
        world.spawn(Tracked{1, counter});
    }
    CHECK(counter.use_count() == 1);
}

TEST_CASE_METHOD(FourEntities, "an undeclared type is misuse", "[world]") {
    CHECK_THAT(misuse_in(world, [&] { world.set(a, Input{}); }),
               mentions("test::Input is not declared as a component"));
    CHECK_THAT(misuse_in(world, [&] { (void)world.relation<Position>(); }),
               mentions("not declared as a relation"));
    CHECK_THAT(misuse_in(world, [&] { (void)world.get(a, "Mana"); }),
               mentions("no component named \"Mana\""));
}

TEST_CASE("two worlds can know one type by different names", "[world]") {
    World first(stele::Schema().component<Position>("Here"));
    World second(stele::Schema().component<Velocity>("Here").component<Position>("There"));
    CHECK(first.has(first.spawn(Position{}), "Here"));
    CHECK_FALSE(second.has(second.spawn(Position{}), "Here"));
}

TEST_CASE_METHOD(FourEntities, "types are read and written by name, C++ types too", "[world]") {
    CHECK(world.set(a, "Health", Value::object({{"hp", 9}})));
    CHECK(world.get<Health>(a)->hp == 9);
    CHECK(world.add(a, "Note", Value::object({{"value", "hello"}})));
    CHECK(world.add(a, "Frozen", {}));
    world.set_resource("Clock", Value::object({{"turn", 3}}));
    round_trip(world);
    CHECK(world.get(a, "Note") == Value::object({{"value", "hello"}}));
    CHECK(world.get(a, "Frozen") == Value::object({}));
    CHECK(world.resource("Clock")["turn"] == 3);
    CHECK(world.resource<Clock>().turn == 3);

    CHECK(misuse_in(world, [&] {
              world.set(a, "Health", Value::object({{"hp", 1e10}}));
          }) == "Health.hp of 1v0: 1e+10 does not fit i32");
    CHECK(world.get<Health>(a)->hp == 9);
}

} // namespace test::entities
