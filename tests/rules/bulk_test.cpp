// Templates, batches and truncation.
#include "support/checked.hpp"
#include "world/fixture.hpp"

namespace test::bulk {

using stele::IfAbsent;
using stele::IfPresent;
using stele::PairTo;

TEST_CASE_METHOD(FourEntities,
                 "a template spawns components and pairs of any aspects, again and again",
                 "[templates]") {
    stele::Template goblin(world);
    goblin.set(Health{false, 30}, Glow{1}, PairTo<ChildOf>(b), PairTo<Likes>(a, {1}),
               PairTo<Lights>(d));
    goblin.set(PairTo<ChildOf>(a)).set_pair("Likes", b, Value::object({{"amount", 2}}));
    goblin.set_value("Note", Value::object({{"value", "grr"}}));
    const Entity boss =
        goblin.spawn(Health{false, 90}, Frozen{}, PairTo<ChildOf>(c), PairTo<Likes>(a, {5}));
    world.despawn(d);
    round_trip(world);
    const Entity grunt = goblin.spawn();
    const auto likes = world.relation<Likes>();
    CHECK((world.get<Health>(boss)->hp == 90 && world.has<Frozen>(boss)));
    CHECK((world.relation<ChildOf>().target(boss) == c && likes.get(boss, a)->amount == 5));
    CHECK((world.get<Health>(grunt)->hp == 30 && !world.has<Frozen>(grunt)));
    CHECK((world.relation<ChildOf>().target(grunt) == a && likes.get(grunt, b)->amount == 2));
    CHECK(world.get_field(grunt, "Note", "value") == Value("grr"));
    CHECK(world.query<Glow>().without_relation<Lights>().contains(grunt));
    round_trip(world);
}

TEST_CASE_METHOD(FourEntities, "a template spawns n with per-index values, locked or not",
                 "[templates]") {
    world.despawn(d);
    const Entities parents{a, Entity(), d, b};
    stele::Template rank(world);
    rank.set(Name{"pike"}, Position{9, 9}, PairTo<ChildOf>(c));
    std::optional<stele::Lock> lock;
    if (GENERATE(false, true)) lock.emplace(world.lock());
    const Entities all = rank.spawn_many(
        4,
        [](std::size_t i) {
            return Position{static_cast<float>(i), 0};
        },
        [&](std::size_t i) { return PairTo<ChildOf>(parents[i]); });
    CHECK(rank.spawn_many(0).empty());
    CHECK(world.get<Position>(all.at(3))->x == 3);
    lock.reset();
    round_trip(world);
    Entities targets;
    for (std::size_t i = 0; i < 4; ++i) {
        CHECK(world.get<Position>(all[i])->x == static_cast<float>(i));
        CHECK(world.get<Name>(all[i])->text == "pike");
        targets.push_back(world.relation<ChildOf>().target(all[i]));
    }
    CHECK(targets == Entities{a, {}, {}, b});
}

TEST_CASE("a template spawns straight into the final table", "[templates]") {
    struct Moves {
        int count = 0;
        Moves() = default;
        Moves(const Moves&) = default;
        Moves(Moves&& other) noexcept : count(other.count + 1) {}
        Moves& operator=(Moves&&) = default;
    };
    stele::Schema schema;
    schema.transient("all").component<Moves>("Moves").component<Frozen>("Frozen").relation<Needs>(
        "Needs");
    World world(schema);
    const auto moves = [&](const stele::Template& from) {
        return world.get<Moves>(from.spawn_many(3)[0])->count;
    };
    stele::Template wide(world);
    const int alone = moves(wide.set(Moves{}));
    CHECK(moves(wide.set(Frozen{}, PairTo<Needs>(world.spawn()))) == alone);
}

TEST_CASE("a template that is refused, or whose maker throws, spawns nothing", "[templates]") {
    World world(game_schema(), {.max_entities = 3});
    stele::Template plain(world);
    CHECK(plain.spawn_many(4).empty());
    CHECK_THROWS_AS(plain.spawn_many(3, [](std::size_t i) { return std::vector<Name>(2).at(i); }),
                    std::out_of_range);
    CHECK_THAT(misuse_in(world,
                         [&] {
                             plain.set_value("Health", Value::object({{"hp", "x"}}));
                         }),
               mentions("Health.hp"));
    CHECK_THAT(misuse_in(world, [&] { plain.set_pair("Likes", {}); }), mentions("Likes"));
    CHECK(plain.spawn_many(3).front() == Entity(1, 0));
    CHECK(!plain.spawn());
}

/// Three that only stand, and two that also move.
struct Crowd : FourEntities {
    Entities still = world.spawn_many(3, Position{});
    Entities moving = world.spawn_many(2, Position{}, Velocity{1, 0});
    stele::Query<Position> all = world.query<Position>();
    Crowd() { round_trip(world); }

    std::vector<float> speeds() {
        round_trip(world);
        std::vector<float> found;
        world.query<Velocity>().each([&](const Velocity& v) { found.push_back(v.x); });
        return found;
    }
};

TEST_CASE_METHOD(Crowd, "a batch's add is strict, preserving or replacing", "[batches]") {
    CHECK_THAT(misuse_in(world, [&] { all.batch().add(Frozen{}).add(Velocity{}).apply(); }),
               mentions("adds Velocity, which 8v0 has already"));
    CHECK(all.batch().add(Velocity{2, 0}, IfPresent::preserve).apply() == 5);
    CHECK(speeds() == std::vector<float>{1, 1, 2, 2, 2});
    CHECK(visited(all) == Entities{moving[0], moving[1], still[0], still[1], still[2]});
    world.remove<Velocity>(still[2]);
    all.batch().add_value("Velocity", Value::object({{"x", 3}}), IfPresent::replace).apply();
    CHECK(speeds() == std::vector<float>(5, 3));
}

TEST_CASE_METHOD(Crowd, "a batch's remove is strict or lenient", "[batches]") {
    CHECK_THAT(misuse_in(world, [&] { all.batch().remove<Velocity>().apply(); }),
               mentions("removes Velocity, which 5v0 lacks"));
    CHECK_THAT(misuse_in(world, [&] { all.batch().remove_targets("Likes").apply(); }),
               mentions("removes Likes, which 5v0 lacks"));
    Entities told;
    world.on_remove<Velocity>([&](Entity entity) { told.push_back(entity); });
    CHECK(all.batch().remove("Velocity", IfAbsent::skip).apply() == 5);
    CHECK(speeds().empty());
    CHECK(told == moving);
}

TEST_CASE_METHOD(Crowd, "a batch names each type once", "[batches]") {
    CHECK_THAT(misuse_in(world, [&] { (void)all.batch().add(Frozen{}).remove<Frozen>(); }),
               mentions("both add and remove Frozen"));
    CHECK_THAT(
        misuse_in(world, [&] { (void)all.batch().remove_targets<Needs>().add_pair("Needs", a); }),
        mentions("both add and remove Needs"));
    CHECK_THAT(misuse_in(world, [&] { (void)all.batch().add(Frozen{}).add(Frozen{}); }),
               mentions("add Frozen twice"));
}

TEST_CASE_METHOD(Crowd, "a batch adds and removes pairs by the same rules", "[batches]") {
    auto aims = world.relation<Aims>();
    aims.add(still[1], a, {1});
    CHECK_THAT(
        misuse_in(world, [&] { all.batch().add(Frozen{}).add(PairTo<Aims>(b, {})).apply(); }),
        mentions("adds Aims, which 6v0 has already"));
    all.batch().add(PairTo<Aims>(b, {2}), IfPresent::preserve).apply();
    CHECK((aims.target(still[1]) == a && aims.sources(b).size() == 4));
    all.batch().add(PairTo<Aims>(b, {3}), IfPresent::replace).apply();
    round_trip(world);
    CHECK((aims.get(still[1], b)->shots == 3 && aims.get(moving[0], b)->shots == 3));
    all.batch().remove_targets<Aims>().add(PairTo<ChildOf>(still[0])).apply();
    CHECK((aims.size() == 0 && world.relation<ChildOf>().size() == 4));
    round_trip(world);
}

TEST_CASE_METHOD(Crowd, "a batch whose filter goes by row changes only those rows", "[batches]") {
    for (const Entity entity : {still[0], still[2], moving[1]}) world.set(entity, Glow{});
    Entities told;
    world.on_add<Velocity>([&](Entity entity) { told.push_back(entity); });
    CHECK(all.with<stele::Lookup<Glow>>().batch().add(Velocity{4, 0}, IfPresent::replace).apply() ==
          3);
    CHECK(speeds() == std::vector<float>{1, 4, 4, 4});
    CHECK(told == Entities{still[0], still[2]});
}

TEST_CASE_METHOD(FourEntities,
                 "a batch that takes an aspect's last type evicts those entities from it",
                 "[batches]") {
    for (const Entity entity : {a, b, c}) world.set(entity, Glow{});
    world.relation<Lights>().add(b, d);
    CHECK(world.query<Glow>().batch().remove<Glow>().apply() == 3);
    round_trip(world);
    CHECK(visited(world.aspect("render")) == Entities{b});
    world.aspect("render").batch().remove_targets<Lights>().add(Glow{2}).apply();
    CHECK(visited(world.query<Glow>()) == Entities{b});
    CHECK(world.size() == 4);
}

TEST_CASE_METHOD(Crowd, "a query is truncated or despawned, and so is a type, with normal cleanup",
                 "[batches]") {
    world.relation<ChildOf>().add(a, moving[0]);
    world.relation<Likes>().add(b, moving[1], {});
    world.relation<Remembers>().add(c, moving[1]);
    world.set(d, Glow{});
    round_trip(world);
    CHECK(all.truncate(5) + all.truncate(99) == 0);
    CHECK(all.truncate(2) == 4);
    CHECK(visited(all) == Entities{still[0], still[1]});
    CHECK((!world.alive(a) && world.relation<Likes>().size() == 0));
    CHECK(world.relation<Remembers>().has(c, moving[1]));
    CHECK(world.despawn_all<Glow>() == 1);
    CHECK(all.despawn_all() == 2);
    CHECK(world.despawn_all("Position") == 0);
    CHECK(world.snapshot().entities() == Entities{b, c});
    round_trip(world);
}

TEST_CASE("a truncation's cascade can reach rows still to be visited, and rows to be kept",
          "[batches]") {
    World world(game_schema());
    const Entities row = world.spawn_many(6, Position{});
    for (const Entity entity : row) world.relation<Needs>().add(entity, entity);
    for (const std::size_t i : {0U, 3U, 5U}) world.relation<Needs>().add(row[i], row[2]);
    world.relation<Needs>().add(row[2], row[5]);
    round_trip(world);
    Entities victims;
    world.on_despawn([&](const stele::DespawnEvent& event) { victims.push_back(event.entity); });
    CHECK(world.query<Position>().truncate(2) == 5);
    CHECK(victims == Entities{row[2], row[3], row[4], row[5], row[0]});
    CHECK(visited(world.query<Position>()) == Entities{row[1]});
    round_trip(world);
}

} // namespace test::bulk
