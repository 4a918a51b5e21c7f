#include "support/checked.hpp"
#include "world/fixture.hpp"

namespace test::deferring {

/// `a` likes `b`, and waits for `b` and then `c`. All that it has went through a save.
struct Scene : FourEntities {
    stele::Relation<Likes> likes = world.relation<Likes>();
    stele::Relation<Queue> queue = world.relation<Queue>();
    /// Calls of any observer.
    int heard = 0;

    Scene() {
        world.extend(stele::Schema().relation<Likes>("Likes").reader<Likes>("gossip")).value();
        world.set(a, Position{1, 2});
        likes.add(a, b, {1});
        queue.add(a, b, {});
        queue.add(a, c, {});
        world.reader<Likes>("gossip").next();
        round_trip(world);
        world.on_add([this](Entity, const stele::Declaration&) { ++heard; });
        world.on_remove([this](Entity, const stele::Declaration&) { ++heard; });
        world.on_pair([this](const stele::PairEvent&) { ++heard; });
        world.on_despawn([this](const stele::DespawnEvent&) { ++heard; });
    }

    std::size_t unread() { return world.reader<Likes>("gossip").size(); }

    void expect_as_before() {
        CHECK(world.size() == 4);
        CHECK((world.alive(a) && !world.has<Frozen>(a)));
        CHECK(world.types(a).size() == 3);
        CHECK(listed(likes.targets(a)) == Entities{b});
        CHECK(listed(likes.sources(b)) == Entities{a});
        CHECK(listed(queue.targets(a)) == Entities{b, c});
        CHECK(visited(world.query<Position>().with_relation<Likes>(b)) == Entities{a});
        CHECK(world.query<Velocity>().empty());
        CHECK(world.query<>().count() == 4);
        CHECK(unread() == 0);
        CHECK(heard == 0);
    }
};

TEST_CASE_METHOD(Scene, "no query, list or listener sees a queued change until the last lock ends",
                 "[deferring]") {
    stele::Lock outer = world.lock();
    stele::Lock inner = world.lock();
    const auto waits = [](stele::Outcome outcome) { return !outcome && outcome.queued(); };
    // clang-format off
    SECTION("despawn") { CHECK(waits(world.despawn(a))); }
    SECTION("truncation") { CHECK(world.query<Position>().truncate(0) == 0); }
    SECTION("add") { CHECK(waits(world.add<Velocity>(a))); }
    SECTION("add a tag") { CHECK(waits(world.add<Frozen>(a))); }
    SECTION("set of what is absent") { CHECK(waits(world.set(a, Velocity{}))); }
    SECTION("remove") { CHECK(waits(world.remove<Position>(a))); }
    SECTION("add a pair") { CHECK(waits(likes.add(a, c, {}))); }
    SECTION("remove a pair") { CHECK(waits(likes.remove(a, b))); }
    SECTION("remove_targets") { CHECK(likes.remove_targets(a) == 0); }
    SECTION("remove_sources") { CHECK(likes.remove_sources(b) == 0); }
    SECTION("clear") { CHECK(likes.clear() == 0); }
    SECTION("move a pair") { CHECK(waits(queue.move(a, c, {.in_targets = 0}))); }
    // clang-format on
    SECTION("batch") {
        auto batch = world.query<Position>().batch();
        CHECK(batch.add(Velocity{}).remove<Position>().remove_targets<Likes>().apply() == 0);
    }
    inner.release();
    CHECK(world.locked());
    expect_as_before();
    outer.release();
    CHECK(!world.locked());
    CHECK((heard != 0 || queue.targets(a)[0] == c));
    round_trip(world);
}

TEST_CASE_METHOD(Scene,
                 "a query queues changes, but edits, overwrites and nested queries are immediate",
                 "[deferring]") {
    world.query<const Position>().each([&](Entity entity, const Position& at) {
        CHECK(world.remove<Frozen>(b).queued());
        world.edit<Position>(entity)->x = 5;
        CHECK(at.x == 5);
        CHECK(world.set(entity, Position{6, 7}));
        world.query<const Position>().each([](const Position& nested) { CHECK(nested.y == 7); });
        CHECK(world.locked());
        likes.edit(a, b)->amount = 2;
        CHECK(likes.set(a, b, {likes.get(a, b)->amount + 1}));
        CHECK(likes.payloads(a)[0].amount == 3);
        CHECK(unread() == 2);
        CHECK(heard == 1);
    });
    round_trip(world);
    CHECK(world.get<Position>(a)->x == 6);
}

TEST_CASE_METHOD(Scene, "a call that is known to do nothing is refused, not queued",
                 "[deferring]") {
    const Entity dead = world.spawn();
    world.despawn(dead);
    const stele::Lock lock = world.lock();
    for (const stele::Outcome outcome :
         {world.despawn(dead), world.add<Frozen>(dead), world.remove<Position>({}),
          world.add<Position>(a), likes.add(a, b, {}), likes.add(a, a, {}),
          likes.add(a, dead, {})}) {
        CHECK((!outcome && !outcome.queued()));
    }
}

TEST_CASE_METHOD(FourEntities, "one queue runs all kinds of change in the order of issue",
                 "[deferring]") {
    const auto play = [&] {
        const Entity child = world.spawn(Position{}, stele::PairTo<ChildOf>(a));
        world.add(b, Position{1, 1});
        world.relation<Queue>().add(b, child, {1});
        world.relation<Queue>().insert(b, c, {.in_targets = 0}, {2});
        world.query<Position>().batch().add(Frozen{}).apply();
        world.add(c, Position{2, 2});
        world.remove<Position>(b);
        world.spawn_many(3, Frozen{});
        world.query<Frozen>().truncate(4);
        world.despawn(a);
    };
    const Snapshot start = world.snapshot();
    play();
    const Snapshot at_once = world.snapshot();
    REQUIRE(at_once.size() == 5);
    world.restore(start).value();
    {
        const stele::Lock lock = world.lock();
        play();
    }
    CHECK(to_text(diff(at_once, world.snapshot())).empty());
}

TEST_CASE_METHOD(Scene, "under a lock the last call wins", "[deferring]") {
    stele::Lock lock = world.lock();
    SECTION("after a removal") {
        world.remove<Position>(a);
        likes.remove_sources(b);
    }
    SECTION("after a batch") {
        world.query<Position>()
            .batch()
            .add(Position{}, stele::IfPresent::replace)
            .remove_targets<Likes>()
            .apply();
    }
    SECTION("after a buffer's overwrite") {
        stele::Commands commands(world);
        commands.set(a, Position{});
        commands.relation<Likes>().set(a, b, {});
        commands.apply();
    }
    SECTION("after a job's and a shared relation's overwrite") {
        world.query<Position>().par_each(
            [](stele::JobCommands& job, Entity entity, Position&) { job.set(entity, Position{}); });
        world.shared_relation<Likes>().set(0, a, b, {});
    }
    CHECK(world.set(a, Position{9, 9}).queued());
    CHECK(likes.set(a, b, {9}).queued());
    lock.release();
    CHECK(world.get<Position>(a)->x == 9);
    CHECK(likes.get(a, b)->amount == 9);
}

TEST_CASE_METHOD(FourEntities,
                 "an exclusive relation that is re-targeted and back ends where it began",
                 "[deferring]") {
    auto aims = world.relation<Aims>();
    aims.add(a, b, {1});
    world.query<>().with_relation<Aims>().each([&] {
        aims.add(a, c, {2});
        CHECK(aims.add(a, b, {3}).queued());
    });
    REQUIRE(aims.target(a) == b);
    CHECK(aims.get(a, b)->shots == 3);
}

TEST_CASE_METHOD(Scene,
                 "a deferred spawn has its handle and components at once, and the rest later",
                 "[commands]") {
    stele::Lock lock = world.lock();
    const Entity imp = world.spawn(Name{"imp"}, Frozen{}, Glow{1}, stele::PairTo<Likes>(b, {4}));
    CHECK((world.alive(imp) && world.has<Frozen>(imp) && !world.has<Position>(imp)));
    CHECK(world.size() == 5);
    CHECK(world.get_field(imp, "Name", "text") == Value("imp"));
    world.edit<Name>(imp)->text += "!";
    CHECK(world.set(imp, Glow{2}));
    CHECK(likes.targets(imp).empty());
    CHECK(likes.sources(b).size() == 1);
    CHECK((world.query<Name>().empty() && !world.query<>().contains(imp)));
    CHECK((unread() == 0 && heard == 0));
    CHECK(likes.add(c, imp, {5}).queued());
    CHECK(world.check());
    lock.release();
    CHECK((unread() == 2 && heard == 5));
    round_trip(world);
    CHECK(world.get<Name>(imp)->text == "imp!");
    CHECK(world.get<Glow>(imp)->strength == 2);
    CHECK((likes.has(imp, b) && likes.has(c, imp)));
}

TEST_CASE_METHOD(Scene, "no read sees a spawn of par_each until the queue runs", "[par-each]") {
    stele::Lock lock = world.lock();
    world.query<const Position>().par_each([&](stele::JobCommands& job, const Position&) {
        job.spawn(Velocity{3, 0}, stele::PairTo<Likes>(b, {}));
    });
    const Entity next(5, 0);
    CHECK((!world.alive(next) && !world.has<Velocity>(next)));
    expect_as_before();
    lock.release();
    CHECK(world.get<Velocity>(next)->x == 3);
}

TEST_CASE_METHOD(FourEntities, "a command whose entity has since died is dropped", "[commands]") {
    world.relation<ChildOf>().add(b, a);
    round_trip(world);
    Entity late;
    {
        const stele::Lock lock = world.lock();
        world.despawn(a);
        // This takes the slot of `a` before the commands below have their turn.
        world.query<>().with_relation<ChildOf>().par_each(
            [](stele::JobCommands& job) { job.spawn(Frozen{}); });
        for (const Entity stale : {a, b}) {
            CHECK(world.set(stale, Position{}).queued());
            world.remove<Frozen>(stale);
            world.relation<Likes>().add(stale, c, {});
            world.relation<Remembers>().add(c, stale);
            world.despawn(stale);
        }
        late = world.spawn(stele::PairTo<Likes>(a, {}));
    }
    const Entity tenant(a.index(), 1);
    CHECK(visited(world.query<>()) == Entities{c, d, late, tenant});
    CHECK(world.types(tenant).size() == 1);
    CHECK((world.has<Frozen>(tenant) && world.types(c).empty() && world.types(late).empty()));
    round_trip(world);
}

TEST_CASE_METHOD(FourEntities, "commands queued during a flush run in that flush, after the rest",
                 "[commands]") {
    world.on_add<Health>([&](Entity, const Health& health) {
        if (health.hp % 10 != 0) world.spawn(Health{false, health.hp - 1});
    });
    {
        const stele::Lock lock = world.lock();
        world.add(a, Health{false, 12});
        world.add(b, Health{false, 21});
    }
    std::vector<int> rows;
    world.query<const Health>().each([&](const Health& health) { rows.push_back(health.hp); });
    CHECK(rows == std::vector{12, 21, 11, 20, 10});
}

TEST_CASE_METHOD(FourEntities,
                 "a queued command that throws stops no other, and the lock's end throws",
                 "[commands]") {
    world.on_add<Frozen>([](Entity) { throw std::runtime_error("second"); });
    CHECK_THAT(misuse([&] {
                   const stele::Lock lock = world.lock();
                   world.query<>().batch().remove<Position>().apply();
                   world.add<Frozen>(a);
                   world.despawn(b);
               }),
               mentions("removes Position, which 1v0 lacks"));
    CHECK((world.has<Frozen>(a) && !world.alive(b) && !world.locked()));
    round_trip(world);
}

TEST_CASE_METHOD(FourEntities, "a snapshot under a lock is misuse, as are a restore and extend",
                 "[commands]") {
    const Snapshot past = small_world();
    const auto locked = [&](const auto& action) {
        return misuse_in(world, [&] { world.query<>().each([&] { (void)action(); }); });
    };
    CHECK_THAT(locked([&] { return world.snapshot(); }),
               mentions("snapshot while the world is locked"));
    CHECK_THAT(locked([&] { return world.full_snapshot(); }), mentions("snapshot while"));
    CHECK_THAT(locked([&] { return world.restore(past); }), mentions("restore while"));
    CHECK_THAT(locked([&] { return world.extend({}); }), mentions("add types while"));
}

} // namespace test::deferring
