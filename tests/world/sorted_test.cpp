#include "support/allocations.hpp"
#include "world/fixture.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <random>

namespace test::sorting {

constexpr float no_number = std::numeric_limits<float>::quiet_NaN();

/// From left to right they stand as `c`, then `a` and `d` together, then `b`.
struct Queue : FourEntities {
    Queue() {
        world.set(d, Position{2, 0});
        world.set(c, Position{-1, 3});
        world.set(b, Position{5, 2});
        world.set(a, Position{2, 1});
        world.set(a, Frozen{});
    }
};

TEST_CASE_METHOD(Queue, "a sorted query goes by key, and equal keys go by id", "[world]") {
    const auto placed = world.query<const Position>();
    const Entities by_x{c, a, d, b};
    CHECK(visited(placed.sorted_by(&Position::x)) == by_x);
    CHECK(visited(placed.sorted_by(&Position::y)) == Entities{d, a, b, c});
    CHECK(placed.sorted_by([](const Position& at) { return -at.x; }).entities() ==
          Entities{b, a, d, c});
    CHECK(placed.sorted_by([](Entity entity, const auto&) { return entity; }).entities() ==
          Entities{a, b, c, d});
    CHECK(placed.sorted_by([](const Position& at) { return std::tie(at.x, at.y); }).entities() ==
          Entities{c, d, a, b});
    CHECK(
        placed.sorted([](const auto& one, const auto& two) { return one.x < two.x; }).entities() ==
        by_x);
    CHECK(placed.sorted([](const Position& one, const Position& two) { return one.x <= two.x; })
              .entities() == by_x);
    CHECK(world.query<>().sorted(std::greater<>()).entities() == Entities{d, c, b, a});
    CHECK(placed.without<Frozen>().sorted_by(&Position::y).first() == d);
    CHECK(!placed.with<Health>().sorted_by(&Position::y).first());
}

TEST_CASE_METHOD(Queue, "a key can read any term of its query", "[world]") {
    world.set(a, Name{"\xC3\xA9mile"});
    world.set(b, Name{"zoe"});
    world.set(c, Name{"abe"});
    world.set(b, Glow{1});
    const World& seen = world;
    CHECK(seen.query<Position, Name>().sorted_by(&Name::text).entities() == Entities{c, b, a});
    CHECK(seen.query<Position, stele::Optional<stele::Lookup<Glow>>>()
              .sorted_by([](const Position& at, const Glow* glow) { return glow ? -9 : at.x; })
              .entities() == Entities{b, c, a, d});
    CHECK(seen.query<Position>()
              .sorted_by([](Entity entity) { return static_cast<char>(entity.index() * 60); })
              .entities() == Entities{a, b, c, d});
}

TEST_CASE_METHOD(Queue, "a sorted loop can write its key, nest and change the world", "[world]") {
    const auto by_x = world.query<Position>().sorted_by(&Position::x);
    const Snapshot before = world.snapshot();
    Entities order;
    for (auto [entity, at] : by_x) {
        order.push_back(entity);
        at.x = -at.x;
        CHECK(by_x.entities().size() == 4);
        if (entity == c) world.despawn(a);
    }
    CHECK(order == Entities{c, a, d, b});
    CHECK(by_x.entities() == Entities{b, d, c});
    CHECK(world.snapshot().hash() == world.full_snapshot().hash());

    REQUIRE(world.restore(before));
    order.clear();
    by_x.each_immediate([&](Entity entity) {
        order.push_back(entity);
        world.despawn(d);
    });
    CHECK(order == Entities{c, a, b});
}

TEST_CASE_METHOD(Queue, "a sorted query keeps parents first, and orders pairs", "[world]") {
    for (const Entity child : {a, c}) world.relation<ChildOf>().add(child, b);
    const auto placed = world.query<const Position>();
    CHECK(placed.parents_first<ChildOf>().sorted_by(&Position::x).entities() ==
          Entities{d, b, c, a});
    CHECK(placed.with_relation<ChildOf>(b).sorted_by(&Position::x).entities() == Entities{c, a});
    Entities sources;
    placed.sorted_by(&Position::x).each_pair<ChildOf>([&](Entity source, Entity, const Position&) {
        sources.push_back(source);
    });
    CHECK(sources == Entities{c, a});
}

TEST_CASE_METHOD(Queue, "as keys, the two zeros are equal and NaN comes last", "[world]") {
    world.set(a, Position{-no_number, 0});
    world.set(b, Position{0.0F, 0});
    world.set(c, Position{-0.0F, 0});
    world.set(d, Position{std::numeric_limits<float>::infinity(), 0});
    const auto placed = world.query<const Position>();
    CHECK(placed.sorted_by(&Position::x).entities() == Entities{b, c, d, a});
    CHECK(placed.sorted_by([](const Position& at) { return std::pair(at.y, at.x); }).entities() ==
          Entities{b, c, d, a});
    CHECK(placed.sorted_by([](const Position& at) { return std::optional(at.x); }).entities() ==
          Entities{b, c, d, a});
    const auto wait = [](const Position& at) { return std::chrono::duration<float>(at.x); };
    CHECK(placed.sorted_by(wait).entities() == Entities{b, c, d, a});
}

TEST_CASE_METHOD(Queue, "a key that throws leaves the world as it was", "[world]") {
    const auto failing = [](const Position&, const Position&) -> bool {
        throw std::runtime_error("stop");
    };
    CHECK_THROWS_AS(world.query<Position>().sorted(failing).first(), std::runtime_error);
    CHECK(!world.locked());
    CHECK(world.query<Position>().sorted_by(&Position::x).entities() == Entities{c, a, d, b});
}

TEST_CASE("a sorted query's order does not depend on its earlier orders", "[world]") {
    const unsigned seed = GENERATE(range(1U, 9U));
    CAPTURE(seed);
    std::mt19937 random(seed);
    const auto some_place = [&] {
        const bool odd = seed % 2 == 0 && random() % 30 == 0;
        return Position{odd ? no_number : static_cast<float>(random() % (seed * seed + 1)), 0};
    };
    const auto left_of = [](const Position& one, const Position& two) { return one.x < two.x; };
    World world(game_schema());
    for (int round = 0; round < 60; ++round) {
        for (auto changes = random() % 6; changes != 0; --changes) {
            const Entities all = world.query<>().entities();
            const auto pick = random() % (all.size() + 12);
            if (pick >= all.size()) {
                world.spawn(some_place());
            } else if (random() % 5 == 0) {
                world.despawn(all[pick]);
            } else {
                world.set(all[pick], some_place());
            }
        }
        World reloaded(game_schema());
        REQUIRE(reloaded.restore(world.snapshot()));
        const Entities compared = world.query<Position>().sorted(left_of).entities();
        REQUIRE(compared == reloaded.query<Position>().sorted(left_of).entities());

        Entities expected = world.query<>().entities();
        std::ranges::sort(expected, {}, [&](Entity entity) {
            const float x = world.get<Position>(entity)->x;
            return std::pair(std::isnan(x) ? 1000.0F : x, entity);
        });
        REQUIRE(world.query<Position>().sorted_by(&Position::x).entities() == expected);
        if (seed % 2 != 0) REQUIRE(compared == expected);
    }
}

TEST_CASE("a warm sorted query allocates nothing, and compares little when little has moved",
          "[world]") {
    constexpr std::size_t count = 4000;
    World world(game_schema());
    Entities all(count);
    for (std::size_t i = 0; i < count; ++i) {
        all[i] = world.spawn(Position{static_cast<float>(i * 1237 % count), 0});
    }
    std::size_t comparisons = 0;
    float sum = 0;
    const auto frame = [&] {
        const auto add = [&](const Position& at) { sum += at.x; };
        world.query<const Position>().sorted_by(&Position::x).each(add);
        world.query<const Position>()
            .sorted([&](const Position& one, const Position& two) {
                ++comparisons;
                return one.x > two.x;
            })
            .each(add);
    };
    frame();
    CHECK(comparisons > count * 20);
    for (std::size_t i = 0; i < 20; ++i) world.edit<Position>(all[i * 97])->x += 1000.5F;
    comparisons = 0;
    CHECK(allocations_in(frame) == 0);
    CHECK(comparisons < count * 7);
}

} // namespace test::sorting
