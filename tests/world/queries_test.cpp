#include "support/checked.hpp"
#include "world/fixture.hpp"

namespace test::queries {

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

/// `a` and `d` stand at x = 1 and 4, `b` moves from 2, and `c` is frozen at 3.
struct Field : FourEntities {
    const World& seen = world;

    Field() {
        for (const Entity entity : {a, b, c, d}) {
            world.set(entity, Position{static_cast<float>(entity.index()), 0});
        }
        world.set(b, Velocity{10, 0});
        world.set(c, Frozen{});
        world.set(d, Glow{7});
    }
};

TEST_CASE_METHOD(Field, "every way to ask a query agrees, on a const world too", "[world]") {
    const auto expect = [&](const auto& query, const Entities& wanted) {
        CHECK(visited(query) == wanted);
        CHECK(query.entities() == wanted);
        CHECK(query.count() == wanted.size());
        CHECK(query.empty() == wanted.empty());
        CHECK(query.first() == (wanted.empty() ? Entity() : wanted[0]));
        for (const Entity entity : {a, b, c, d, Entity(), Entity(1, 1), Entity(99, 0)}) {
            CHECK(query.contains(entity) == (std::ranges::count(wanted, entity) == 1));
        }
        Entities looped;
        for (auto [entity, at] : query) looped.push_back(entity);
        query.each_span([&](std::span<const Entity> rows, auto) {
            looped.insert(looped.end(), rows.begin(), rows.end());
        });
        CHECK(looped.size() == 2 * wanted.size());
        for (std::size_t i = 0; i < looped.size(); ++i) {
            CHECK(looped[i] == wanted.at(i % wanted.size()));
        }
    };
    const auto ask = [&](const auto& all) {
        expect(all, {c, a, d, b});
        expect(all.template with<Velocity>(), {b});
        expect(all.template with<Velocity, Frozen>(), {});
        expect(all.template without<Velocity, Frozen>(), {a, d});
        expect(all.template without<Position>(), {});
        expect(all.template any_of<Velocity, Frozen, Name>(), {c, b});
        expect(all.any_of({"Velocity", "Frozen"}).any_of({"Name", "Frozen"}), {c});
        expect(all.template with<stele::Lookup<Glow>>(), {d});
        expect(all.without(stele::lookup("Glow")).without("Frozen"), {a, b});
    };
    ask(world.query<Position>());
    round_trip(world);
    ask(seen.query<Position>());
}

TEST_CASE_METHOD(Field, "an optional term is a pointer or a span that may be empty", "[world]") {
    using stele::Optional;
    world.query<Position, Optional<Velocity>, Optional<Frozen>, Optional<stele::Lookup<Glow>>>()
        .each([](Position& at, Velocity* speed, Frozen* frozen, Glow* glow) {
            if (speed != nullptr) at.y = speed->x++;
            if (frozen != nullptr) at.y = -1;
            if (glow != nullptr) at.y = glow->strength;
        });
    std::vector<float> found;
    for (auto [entity, at, speed] : seen.query<Position, Optional<Velocity>>()) {
        static_assert(std::is_same_v<decltype(speed), const Velocity*>);
        found.push_back(at.y + (speed == nullptr ? 0 : speed->x));
    }
    CHECK(found == std::vector<float>{-1, 0, 7, 21});

    std::vector<std::size_t> sizes;
    seen.query<Optional<Velocity>>().each_span(
        [&](std::span<const Entity> rows, std::span<const Velocity> speeds) {
            sizes.insert(sizes.end(), {rows.size(), speeds.size()});
        });
    CHECK(sizes == std::vector<std::size_t>{1, 0, 2, 0, 1, 1});
}

TEST_CASE_METHOD(Field, "a loop that is left early unlocks the world, and runs what it queued",
                 "[world]") {
    const auto loop = [&](std::string_view how) {
        for (auto [entity, at] : world.query<Position>()) {
            CHECK(world.despawn(entity).queued());
            if (how == "break") break;
            if (how == "return") return;
            throw std::runtime_error("stop");
        }
    };
    loop("break");
    loop("return");
    CHECK_THROWS_WITH(loop("throw"), "stop");
    CHECK(!world.locked());
    CHECK(visited(world.query<>()) == Entities{b});
}

TEST_CASE_METHOD(Field, "a kept query meets new tables, also after a restore and in a moved world",
                 "[world]") {
    const auto moving = seen.query<Velocity>();
    CHECK(visited(moving) == Entities{b});
    world.set(c, Velocity{});
    CHECK(visited(moving) == Entities{c, b});

    World other(game_schema());
    const Entity stranger = other.spawn(Velocity{}, Name{});
    World moved = std::move(world);
    moved.restore(other.snapshot()).value();
    CHECK(visited(moving) == Entities{stranger});
}

TEST_CASE_METHOD(Field, "a query that cannot be built is misuse", "[world]") {
    const auto all = world.query<>();
    CHECK_THAT(misuse_in(world, [&] { (void)all.with<Likes>(); }),
               mentions("Likes is not declared as a component"));
    CHECK_THAT(misuse_in(world, [&] { (void)all.without("Nope"); }),
               mentions("no component named \"Nope\""));
    CHECK_THAT(misuse_in(world, [&] { (void)all.any_of({}); }), mentions("at least one"));
}

TEST_CASE_METHOD(FourEntities, "a generic callback can take every argument by reference",
                 "[world]") {
    world.set(b, Position{});
    world.query<Position>().each(
        [](auto& entity, auto& at) { at.x = static_cast<float>(entity.index()); });
    CHECK(world.get<Position>(b)->x == 2);
}

} // namespace test::queries
