#include "rules/event_text.hpp"
#include "support/checked.hpp"
#include "world/fixture.hpp"

namespace test::observers {

using stele::Declaration;
using stele::Event;
using stele::PairEvent;
using stele::PairTo;
using Lines = std::vector<std::string>;

struct Observed : FourEntities {
    Lines lines;

    Lines heard() { return std::exchange(lines, {}); }
    auto saying(const char* line) {
        return [this, line](const auto&...) { lines.emplace_back(line); };
    }
    void observe_all() {
        world.on_add([this](Entity entity, const Declaration& type) {
            lines.push_back(to_string(entity) + " +" + type.name);
        });
        world.on_remove([this](Entity entity, const Declaration& type) {
            lines.push_back(to_string(entity) + " -" + type.name);
        });
        world.on_pair([this](const PairEvent& event) {
            lines.push_back(event.relation->name + ' ' + event_text(event));
        });
        world.on_despawn([this](const stele::DespawnEvent& event) {
            lines.push_back(to_string(event.entity) + " despawned");
        });
    }
};

TEST_CASE_METHOD(Observed, "observers hear of components and pairs by every route", "[observers]") {
    observe_all();
    round_trip(world);
    const Entity e = world.spawn(Health{}, PairTo<Aims>(a, {}), Glow{});
    CHECK(heard() == Lines{"5v0 +Health", "5v0 +Glow", "Aims 5v0>1v0 added"});
    world.query<Health>().batch().add(Frozen{}).remove<Health>().apply();
    CHECK(heard() == Lines{"5v0 -Health", "5v0 +Frozen"});
    world.relation<Aims>().set(e, a, {1});
    world.relation<Likes>().add(b, e, {});
    CHECK(heard() == Lines{"Aims 5v0>1v0 changed", "Likes 2v0>5v0 added"});
    world.despawn(e);
    CHECK(heard() == Lines{"5v0 despawned", "5v0 -Frozen", "5v0 -Glow",
                           "Aims 5v0>1v0 source_despawned", "Likes 2v0>5v0 target_despawned"});
}

TEST_CASE_METHOD(Observed,
                 "a new target is a removal and then an addition, told when both are done",
                 "[relations][observers]") {
    world.relation<Aims>().add(a, b, {1});
    round_trip(world);
    world.on_pair<Aims>([&](const Event<Aims>& event) {
        lines.push_back(event_text(event) + ' ' + std::to_string(event.payload->shots));
        CHECK(world.relation<Aims>().target(a) == c);
    });
    world.relation<Aims>().add(a, c, {2});
    CHECK(heard() == Lines{"1v0>2v0 replaced 1", "1v0>3v0 added 2"});
}

TEST_CASE_METHOD(Observed, "observers of any type run first, and the rest in the order of adding",
                 "[observers]") {
    world.on_add<Health>(
        [&](Entity, const Health& first) { lines.push_back(std::to_string(first.hp)); });
    world.on_add("Health", saying("named"));
    world.on_remove<Health>(
        [&](Entity, const Health& last) { lines.push_back(std::to_string(last.hp)); });
    world.on_pair("Needs", saying("named"));
    world.on_pair<Needs>(saying("typed"));
    world.on_pair<Likes>(saying("of another type"));
    observe_all();
    world.add(a, Health{false, 3});
    world.set(a, Health{false, 4});
    world.remove<Health>(a);
    CHECK(heard() == Lines{"1v0 +Health", "3", "named", "1v0 -Health", "4"});
    world.relation<Needs>().add(a, b);
    CHECK(heard() == Lines{"Needs 1v0>2v0 added", "named", "typed"});
}

TEST_CASE_METHOD(Observed,
                 "observers are not state, and are silent for failures, edits and restores",
                 "[observers]") {
    world.set(a, Frozen{});
    world.relation<Likes>().add(a, b, {});
    world.despawn(d);
    const Snapshot before = world.snapshot();
    observe_all();
    world.add<Frozen>(a);
    world.add<Frozen>(d);
    world.remove<Health>(a);
    world.despawn(d);
    world.relation<Likes>().add(a, b, {});
    world.relation<Likes>().set(a, d, {});
    world.relation<Likes>().remove(b, a);
    (void)world.relation<Likes>().edit(a, b);
    CHECK_THAT(misuse_in(world, [&] { world.query<>().batch().add(Frozen{}).apply(); }),
               mentions("Frozen, which 1v0 has already"));
    round_trip(world);
    CHECK(world.snapshot().hash() == before.hash());
    CHECK(heard().empty());
}

TEST_CASE_METHOD(Observed, "what an observer changes is queued until the operation ends",
                 "[observers]") {
    world.on_add<Health>([&](Entity entity) {
        CHECK(world.add<Frozen>(entity).queued());
        CHECK(world.despawn(entity).queued());
        CHECK_FALSE(world.has<Frozen>(entity));
        CHECK_THAT(misuse([&] { (void)world.snapshot(); }), mentions("the world is locked"));
    });
    observe_all();
    world.spawn_many(2, Health{});
    CHECK(heard() == Lines{"5v0 +Health", "6v0 +Health", "5v0 +Frozen", "5v0 despawned",
                           "5v0 -Frozen", "5v0 -Health", "6v0 +Frozen", "6v0 despawned",
                           "6v0 -Frozen", "6v0 -Health"});
    CHECK(world.size() == 4);
}

TEST_CASE_METHOD(Observed, "an observer can put back the component that is being removed",
                 "[observers]") {
    world.set(a, Health{false, 1});
    world.on_remove<Health>([&](Entity entity, const Health& last) {
        CHECK(world.set(entity, Health{true, last.hp + 1}).queued());
    });
    world.remove<Health>(a);
    world.query<Health>().batch().remove<Health>().apply();
    world.query<>().with<Health>().each([&](Entity entity) { world.remove<Health>(entity); });
    REQUIRE(world.has<Health>(a));
    CHECK(world.get<Health>(a)->hp == 4);
}

TEST_CASE_METHOD(Observed, "a removal that observers have heard of delays no later overwrite",
                 "[observers]") {
    world.on_remove<Health>(saying("removed"));
    world.set(a, Health{});
    world.remove<Health>(a);
    world.set(a, Health{});
    const stele::Lock lock = world.lock();
    CHECK(world.set(a, Health{true, 1}));
}

TEST_CASE_METHOD(Observed, "an observer that causes its own event is never called inside itself",
                 "[observers]") {
    auto aims = world.relation<Aims>();
    int depth = 0;
    int deepest = 0;
    world.on_pair<Aims>([&](const Event<Aims>&) {
        deepest = std::max(deepest, ++depth);
        if (const int shots = aims.get(a, b)->shots; shots < 50'000) aims.set(a, b, {shots + 1});
        --depth;
    });
    world.on_add<Health>([&](Entity, const Health& health) {
        deepest = std::max(deepest, ++depth);
        if (health.hp > 1) world.spawn(Health{false, health.hp - 1});
        --depth;
    });
    aims.add(a, b, {});
    world.spawn(Health{false, 50'000});
    CHECK(aims.get(a, b)->shots == 50'000);
    CHECK(world.query<Health>().count() == 50'000);
    CHECK(deepest == 1);
}

TEST_CASE_METHOD(Observed,
                 "an observer can remove itself and others, and add some for later events",
                 "[observers]") {
    stele::ObserverId first{};
    stele::ObserverId second{};
    first = world.on_add<Frozen>([&, line = std::string(40, '1')](Entity) {
        CHECK(world.remove_observer(first));
        CHECK(world.remove_observer(second));
        world.on_add<Frozen>(saying("fourth"));
        lines.push_back(line); // What it captured is still there.
    });
    second = world.on_add<Frozen>(saying("second"));
    world.on_add<Frozen>(saying("third"));
    world.spawn_many(2, Frozen{});
    CHECK(heard() == Lines{std::string(40, '1'), "third", "third", "fourth"});
    CHECK_FALSE(world.remove_observer(first));
    CHECK(misuse_in(world, [&] { world.on_despawn({}); }) ==
          "an observer needs a function to call");
}

TEST_CASE_METHOD(Observed,
                 "after an observer throws, the others, the operation and the queue still run",
                 "[observers]") {
    world.set(a, Health{});
    world.relation<ChildOf>().add(b, a);
    world.on_remove<Health>([&](Entity) {
        world.add<Frozen>(c);
        throw std::runtime_error("first");
    });
    world.on_remove<Health>(saying("next"));
    world.on_pair([](const PairEvent&) { throw std::runtime_error("second"); });
    world.on_add<Frozen>([](Entity) { throw std::runtime_error("third"); });
    CHECK_THROWS_WITH(world.despawn(a), "first");
    CHECK(heard() == Lines{"next"});
    CHECK(world.query<>().entities() == Entities{d, c});
    CHECK(world.has<Frozen>(c));
    CHECK_FALSE(world.locked());

    CHECK_THROWS_WITH(world.spawn_many(3, PairTo<Needs>(d)), "second");
    CHECK(world.relation<Needs>().sources(d).size() == 3);
    CHECK(world.add(d, Position{}));
    round_trip(world);
}

TEST_CASE_METHOD(Observed, "restore hooks run in the order added, with the whole world in place",
                 "[restore-hooks]") {
    world.on_restore([&] {
        const Entity hero = world.relation<ChildOf>().target(c);
        lines.push_back(world.get<Name>(hero)->text + std::to_string(world.resource<Clock>().turn));
        CHECK(world.add(hero, Glow{}));
    });
    const stele::ObserverId removed = world.on_restore(saying("removed"));
    world.on_add<Glow>(saying("glows"));
    world.on_restore(saying("last"));
    world.remove_observer(removed);
    world.restore(*stele::from_bytes(*stele::to_bytes(small_world()))).value();
    CHECK(heard() == Lines{"Hero7", "glows", "last"});
}

TEST_CASE("restore hooks do not run after a failure, and all run though one throws",
          "[restore-hooks]") {
    World world(game_schema(), {.max_entities = 3});
    World crowd(game_schema());
    crowd.spawn_many(4);
    int runs = 0;
    world.on_restore([] { throw std::runtime_error("no texture"); });
    world.on_restore([&] { ++runs; });
    CHECK_FALSE(world.restore(crowd.snapshot()));
    CHECK(runs == 0);
    CHECK_THROWS_WITH(world.restore(small_world()), "no texture");
    CHECK(runs == 1);
    CHECK(world.snapshot().hash() == small_world().hash());
}

} // namespace test::observers
