#include "support/checked.hpp"
#include "world/fixture.hpp"

namespace test::relation_queries {

using stele::PairTo;
using Pairs = std::vector<std::pair<Entity, Entity>>;

template <class R, class... Us, class Query> Pairs pairs_of(const Query& query) {
    Pairs seen;
    query.template each_pair<R, Us...>(
        [&](Entity source, Entity target, const auto&...) { seen.emplace_back(source, target); });
    return seen;
}

/// `c` likes `a` and `b`; `b` and `d` like `a`, whose sources are `c`, `d`, `b`. All but `d` have
/// a position.
struct Fans : FourEntities {
    stele::Relation<Likes> likes = world.relation<Likes>();

    Fans() {
        for (const Entity entity : {a, b, c}) {
            world.set(entity, Position{10.0F * static_cast<float>(entity.index()), 0});
        }
        likes.add(c, a, {1});
        likes.add(d, a, {2});
        likes.add(b, a, {3});
        likes.add(c, b, {4});
        round_trip(world);
    }
};

TEST_CASE_METHOD(Fans, "a query filters on any target, or on given ones in their sources' order",
                 "[relation-queries]") {
    const auto all = world.query<>();
    CHECK(all.with_relation<Likes>().entities() == Entities{d, c, b});
    CHECK(all.without_relation<Likes>().entities() == Entities{a});
    CHECK(all.with_relation<Likes>(a).entities() == Entities{c, d, b});
    CHECK(all.with_relation("Likes", a).with<Position>().entities() == Entities{c, b});
    CHECK(all.with_relation<Likes>(a).with_relation<Likes>(b).entities() == Entities{c});
    CHECK(all.with_relation<Likes>(a).without_relation<Likes>(b).entities() == Entities{d, b});
    CHECK(all.without_relation<Likes>(a).entities() == Entities{a});
    CHECK(all.with_relation<Likes>(Entity()).empty());
    CHECK(all.with_relation<Likes>(b).contains(c));
    CHECK_FALSE(all.with_relation<Likes>(b).contains(d));

    auto full = all;
    for (const Entity target : {a, b, c, d}) full = full.with_relation<Likes>(target);
    CHECK(misuse_in(world, [&] { (void)full.with_relation<Aims>(a); }) ==
          "a query can name 4 targets, and Aims to 1v0 is one more");
}

TEST_CASE_METHOD(Fans, "each_pair visits each payload with the components of both ends",
                 "[relation-queries]") {
    world.query<Position>().each_pair<Likes, const Position>(
        [](Entity, Entity, Likes& pair, Position& fan, const Position& idol) {
            fan.y += idol.x * pair.amount;
            pair.amount = -pair.amount;
        });
    round_trip(world);
    CHECK(world.get<Position>(c)->y == 10 * 1 + 20 * 4);
    CHECK(world.get<Position>(b)->y == 10 * 3);
    CHECK(likes.get(c, b)->amount == -4);
    CHECK(likes.get(d, a)->amount == 2);

    world.set(b, Glow{});
    CHECK(pairs_of<const Likes, const Glow>(world.query<>()) == Pairs{{c, b}});
    CHECK(pairs_of<const Likes, stele::Optional<const Glow>>(world.query<>()) ==
          Pairs{{d, a}, {c, a}, {c, b}, {b, a}});
}

TEST_CASE_METHOD(Fans, "each_pair on given targets visits only their pairs", "[relation-queries]") {
    likes.add(c, d, {});
    world.relation<ChildOf>().add(c, a);
    const auto of_b = world.query<>().with_relation<Likes>(b);
    CHECK(pairs_of<Likes>(of_b) == Pairs{{c, b}});
    CHECK(pairs_of<Likes>(of_b.with_relation<Likes>(b)) == Pairs{{c, b}});
    CHECK(pairs_of<Likes>(of_b.with_relation<Likes>(d)) == Pairs{{c, b}, {c, d}});

    const auto children = world.query<>().with_relation<ChildOf>(a);
    CHECK(pairs_of<Likes>(children) == Pairs{{c, a}, {c, b}, {c, d}});
    CHECK(pairs_of<Likes>(children.with_relation<Likes>(b)) == Pairs{{c, b}});
}

TEST_CASE_METHOD(FourEntities, "a dead target has no sources to query, but its pairs are visited",
                 "[relation-queries]") {
    world.relation<Remembers>().add(a, b);
    world.despawn(b);
    world.spawn(Position{});
    round_trip(world);
    CHECK(world.query<>().with_relation<Remembers>(b).empty());
    CHECK(pairs_of<Remembers>(world.query<>()) == Pairs{{a, b}});
    CHECK(pairs_of<Remembers, const Position>(world.query<>()).empty());
}

TEST_CASE_METHOD(FourEntities, "parents_first visits parents before their children",
                 "[relation-queries]") {
    for (const Entity entity : {a, b, c, d}) world.set(entity, Position{1, 0});
    for (const auto& [child, parent] : {std::pair(a, b), {b, c}, {c, d}}) {
        world.relation<ChildOf>().add(child, parent);
    }
    round_trip(world);
    const auto downwards = world.query<Position>().parents_first<ChildOf>();
    downwards.each_pair<ChildOf, const Position>(
        [](Entity, Entity, Position& child, const Position& parent) { child.x += parent.x; });
    CHECK(world.get<Position>(a)->x == 4);

    world.remove<Position>(b);
    CHECK(visited(downwards) == Entities{d, c, a});

    world.relation<ChildOf>().add(d, b);
    CHECK_THAT(misuse_in(world, [&] { visited(downwards); }),
               mentions("ChildOf of 1v0: its targets form a cycle"));
    CHECK_THAT(misuse_in(world, [&] { (void)world.query<>().parents_first<Likes>(); }),
               mentions("Likes: the relation is not exclusive"));
    world.relation<ChildOf>().remove_targets(b);
    CHECK(visited(downwards) == Entities{a, d, c});
}

TEST_CASE_METHOD(Fans, "the sources of an entity through any relation are listed once each",
                 "[relation-queries]") {
    const Entity lamp = world.spawn(PairTo<Lights>(a));
    world.relation<Aims>().add(b, a, {});
    world.relation<Needs>().add(a, a);
    round_trip(world);
    CHECK(world.sources(a) == Entities{b, lamp, c, d, a});
    world.despawn(c);
    CHECK(world.sources(a) == Entities{b, lamp, d, a});
    CHECK(world.sources(b).empty());
}

} // namespace test::relation_queries
