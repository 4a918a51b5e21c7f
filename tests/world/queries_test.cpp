#include "world/fixture.hpp"

namespace test {

TEST_CASE_METHOD(FourEntities, "a query visits what has all its types, and filters narrow it",
                 "[world]") {
    for (const Entity entity : {a, b, c}) world.set(entity, Position{});
    for (const Entity entity : {a, b, d}) world.set(entity, Velocity{1, 0});
    world.set(b, Frozen{});
    world.relation<Likes>().add(c, a, {1});

    world.query<Position, const Velocity>().without<Frozen>().each(
        [](Position& position, const Velocity& velocity) { position.x += velocity.x; });
    CHECK(world.get<Position>(a)->x == 1);
    CHECK(world.get<Position>(b)->x == 0);
    CHECK(visited(world.query<Position, Frozen>()) == Entities{b});
    CHECK(visited(world.query<>().with_relation<Likes>()) == Entities{c});
    CHECK(std::as_const(world).query<Position>().without_relation<Likes>().count() == 2);
    CHECK(world.query<>().count() == 4);
}

TEST_CASE_METHOD(FourEntities, "tables are visited in the order of their sorted type names",
                 "[world]") {
    const auto all = world.query<>();
    world.set(a, Velocity{});
    world.set(b, Position{});
    world.set(c, Velocity{});
    world.set(c, Health{});
    CHECK(visited(all) == Entities{d, c, b, a});
}

TEST_CASE_METHOD(FourEntities, "a callback that throws leaves the world unlocked", "[world]") {
    CHECK_THROWS_AS(world.query<>().each([] { throw std::runtime_error("stop"); }),
                    std::runtime_error);
    CHECK(world.despawn(a));
}

TEST_CASE_METHOD(FourEntities,
                 "a change in one aspect moves no row in another, and a query stays within one",
                 "[world]") {
    world.set(a, Glow{1});
    world.relation<Lights>().add(b, a);
    CHECK(visited(world.query<>()) == Entities{a, b, c, d});
    CHECK(visited(world.query<>().without<Glow>().with_relation<Lights>()) == Entities{b});
    CHECK_THAT(misuse([&] { (void)world.query<>().without<Glow>().count(); }),
               mentions("needs a Lookup for Glow"));
    CHECK_THAT(misuse([&] { (void)world.query<Position, Glow>(); }),
               mentions("Position (in the main aspect) and Glow (in aspect render)"));
}

} // namespace test
