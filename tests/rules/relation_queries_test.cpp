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
                 "[rule-12]") {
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
                 "[rule-12]") {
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

TEST_CASE_METHOD(Fans, "each_pair on given targets visits only their pairs", "[rule-12]") {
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
                 "[rule-12]") {
    world.relation<Remembers>().add(a, b);
    world.despawn(b);
    world.spawn(Position{});
    round_trip(world);
    CHECK(world.query<>().with_relation<Remembers>(b).empty());
    CHECK(pairs_of<Remembers>(world.query<>()) == Pairs{{a, b}});
    CHECK(pairs_of<Remembers, const Position>(world.query<>()).empty());
}

TEST_CASE_METHOD(FourEntities, "parents_first visits parents before their children", "[rule-12]") {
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
                 "[rule-13]") {
    const Entity lamp = world.spawn(PairTo<Lights>(a));
    world.relation<Aims>().add(b, a, {});
    world.relation<Needs>().add(a, a);
    round_trip(world);
    CHECK(world.sources(a) == Entities{b, lamp, c, d, a});
    world.despawn(c);
    CHECK(world.sources(a) == Entities{b, lamp, d, a});
    CHECK(world.sources(b).empty());
}

/// `b` is the only source of `a` and `a` its only target, in `Queue` and in `Aims`. Both are
/// frozen children of `d`.
struct Visiting : FourEntities {
    stele::Relation<Queue> queue = world.relation<Queue>();
    stele::Relation<Aims> aims = world.relation<Aims>();

    Visiting() {
        queue.add(b, a, {1});
        aims.add(b, a, {1});
        for (const Entity entity : {a, b}) {
            world.set(entity, Frozen{});
            world.relation<ChildOf>().add(entity, d);
        }
        round_trip(world);
    }

    using Change = stele::detail::FunctionRef<void()>;

    template <class R> bool refused_in_targets(Change change) {
        return refused(" targets of 2v0 are being visited", world.relation<R>(), true, change);
    }
    template <class R> bool refused_in_sources(Change change) {
        return refused(" sources of 1v0 are being visited", world.relation<R>(), false, change);
    }
    template <class R = Queue> bool refused_in_both(Change change) {
        return refused_in_targets<R>(change) && refused_in_sources<R>(change);
    }

  private:
    template <class R>
    bool refused(const std::string& ending, stele::Relation<R> relation, bool targets,
                 Change change) {
        const auto visit = [&](Entity) { change(); };
        const std::string message = misuse_in(world, [&] {
            targets ? relation.each_target(b, visit) : relation.each_source(a, visit);
        });
        UNSCOPED_INFO(message);
        return message.ends_with((std::is_same_v<R, Aims> ? "Aims" : "Queue") + ending);
    }
};

TEST_CASE_METHOD(Visiting, "the pairs being visited cannot be added to, removed or moved",
                 "[rule-14]") {
    CHECK(refused_in_targets<Queue>([&] { queue.add(b, c, {}); }));
    CHECK(refused_in_sources<Queue>([&] { queue.set(c, a, {}); }));
    CHECK(refused_in_sources<Queue>([&] { queue.insert(c, a, {.in_sources = 0}, {}); }));
    CHECK(refused_in_both([&] { queue.remove(b, a); }));
    CHECK(refused_in_both([&] { queue.remove_targets(b); }));
    CHECK(refused_in_both([&] { queue.remove_sources(a); }));
    CHECK(refused_in_both([&] { queue.clear(); }));
    CHECK(refused_in_both([&] { queue.move(b, a, {.in_targets = 0, .in_sources = 0}); }));
    CHECK(refused_in_both<Aims>([&] { aims.add(b, c, {}); }));
    CHECK(refused_in_both([&] { world.restore(small_world()).value(); }));
}

TEST_CASE_METHOD(Visiting, "nor can a despawn or its cascade take them", "[rule-14]") {
    world.on_despawn([](const stele::DespawnEvent&) { FAIL_CHECK("told of a refused despawn"); });
    for (const Entity victim : {a, b, d}) CHECK(refused_in_both([&] { world.despawn(victim); }));
    CHECK(refused_in_both([&] { world.despawn_all<Frozen>(); }));
    CHECK(refused_in_both([&] { world.query<>().truncate(1); }));
}

TEST_CASE_METHOD(Visiting, "nor can a spawn, a batch or a queue that runs meanwhile change them",
                 "[rule-14]") {
    CHECK(refused_in_sources<Queue>([&] { world.spawn(Name{}, PairTo<Queue>(a, {})); }));
    CHECK(refused_in_sources<Queue>([&] {
        stele::Template(world).spawn_many(
            3, [&](std::size_t i) { return PairTo<Queue>(i == 2 ? a : c, {}); });
    }));
    const auto batch = [&] { return world.query<>().batch().add(Position{}); };
    CHECK(refused_in_both([&] { batch().remove_targets<Queue>(stele::IfAbsent::skip).apply(); }));
    CHECK(refused_in_targets<Queue>([&] { batch().add(PairTo<Queue>(c, {})).apply(); }));
    CHECK(refused_in_both<Aims>(
        [&] { batch().add(PairTo<Aims>(c, {}), stele::IfPresent::replace).apply(); }));
    CHECK(refused_in_both([&] { world.query<>().each([&](Entity) { queue.remove(b, a); }); }));
    CHECK(refused_in_both([&] {
        stele::Commands commands(world);
        commands.despawn(d);
        commands.apply();
    }));
}

TEST_CASE_METHOD(Visiting, "meanwhile payloads can be edited, and all else changes at once",
                 "[rule-14]") {
    queue.each_target(b, [&](Entity target, const Queue& pair) {
        queue.edit(b, target)->ticket += 1;
        queue.edit_payloads(b)[0].ticket *= 10;
        CHECK(queue.set(b, target, {pair.ticket + 3}));
        CHECK_FALSE(queue.add(b, target, {}));
        CHECK(queue.insert(c, a, {.in_sources = 0}, {}));
        CHECK(queue.add(a, b, {}));
        CHECK(queue.remove_sources(b) == 1);
        CHECK(aims.remove(b, a));
        CHECK(world.remove<Frozen>(b));
        CHECK(world.despawn(c));
    });
    CHECK(queue.get(b, a)->ticket == 23);

    world.relation<Remembers>().add(b, a);
    world.relation<Remembers>().each_target(b,
                                            [&](Entity target) { CHECK(world.despawn(target)); });
    CHECK(world.relation<Remembers>().has(b, a));
    world.check().value();
}

TEST_CASE_METHOD(Fans, "a lock around the visit lets it remove the pairs", "[rule-14]") {
    stele::Lock lock = world.lock();
    likes.each_source(a, [&](Entity fan, const Likes& pair) {
        if (pair.amount != 2) likes.remove(fan, a);
    });
    lock.release();
    CHECK(listed(likes.sources(a)) == Entities{d});
}

} // namespace test::relation_queries
