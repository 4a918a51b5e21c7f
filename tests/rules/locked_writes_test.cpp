// The model test compares random writes under a lock with the same writes under none. These are
// the cases that it leaves out: queries, old pointers, observers and events.
#include "world/fixture.hpp"

namespace test::locked_writes {

using stele::IfPresent;

TEST_CASE_METHOD(FourEntities, "no edit is lost to a queued write, however it is made",
                 "[deferring]") {
    auto likes = world.relation<Likes>();
    world.add(a, Name{"old"});
    likes.add(a, b, {1});
    (void)world.snapshot();
    stele::Lock lock = world.lock();
    Name* name = world.edit<Name>(a);
    Likes* pair = likes.edit(a, b);
    SECTION("after a removal") {
        world.remove<Name>(a);
        likes.clear();
        world.add(a, Name{"new"});
        likes.set(a, b, {10});
    }
    SECTION("after a batch") {
        world.query<Name>()
            .batch()
            .add(Name{"new"}, IfPresent::replace)
            .add(stele::PairTo<Likes>(b, {10}), IfPresent::replace)
            .apply();
    }
    SECTION("after a job and a shared relation") {
        world.query<const Name>().par_each([](stele::JobCommands& job, Entity entity, const Name&) {
            job.set(entity, Name{"new"});
        });
        world.shared_relation<Likes>().set(0, a, b, {10});
    }
    name->text += " pointer";
    world.edit<Name>(a)->text += " edit";
    world.query<Name>().each([](Name& row) { row.text += " query"; });
    pair->amount += 1;
    likes.edit_payloads(a)[0].amount += 2;
    world.query<>().each_pair<Likes>([](Entity, Entity, Likes& row) { row.amount += 4; });
    CHECK(world.check());
    lock.release();
    round_trip(world);
    CHECK(world.get<Name>(a)->text == "new pointer edit query");
    CHECK(likes.get(a, b)->amount == 17);
}

TEST_CASE_METHOD(FourEntities, "a query can add up values in a component that it first adds",
                 "[deferring]") {
    world.query<>().each([&] {
        if (auto* health = world.edit<Health>(a)) {
            ++health->hp;
        } else {
            world.add(a, Health{false, 1});
        }
        CHECK(world.has(a, "Health"));
    });
    CHECK(world.get<Health>(a)->hp == 4);
}

TEST_CASE_METHOD(FourEntities, "a pointer to a queued value follows later writes", "[deferring]") {
    stele::Lock lock = world.lock();
    world.set(a, Name{"first"});
    Name* name = world.edit<Name>(a);
    world.set(a, Name{"second"});
    name->text += "!";
    lock.release();
    CHECK(world.get<Name>(a)->text == "second!");
}

TEST_CASE_METHOD(FourEntities, "observers meet each value of a component that came and went",
                 "[deferring]") {
    world.add(a, Name{"first"});
    std::vector<std::string> heard;
    world.on_add<Name>([&](Entity, const Name& name) { heard.push_back("+" + name.text); });
    world.on_remove("Name",
                    [&](Entity entity) { heard.push_back("-" + world.get<Name>(entity)->text); });
    {
        const stele::Lock lock = world.lock();
        for (const char* text : {"second", "third"}) {
            world.remove<Name>(a);
            CHECK(world.get<Name>(a) == nullptr);
            world.add(a, Name{text});
            world.edit<Name>(a)->text += "!";
        }
    }
    CHECK(heard == std::vector<std::string>{"-first", "+second!", "-second!", "+third!"});
}

TEST_CASE_METHOD(FourEntities, "an observer can edit what it puts back, and what others queued",
                 "[deferring]") {
    world.add(a, Name{"old"});
    world.on_remove<Name>([&](Entity entity, const Name& last) {
        world.set(entity, Name{"back"});
        world.edit<Name>(entity)->text += " from " + last.text;
    });
    world.remove<Name>(a);
    CHECK(world.get<Name>(a)->text == "back from old");

    world.on_add<Frozen>([&](Entity) {
        const auto* sum = world.get<Health>(d);
        world.set(d, Health{false, sum == nullptr ? 1 : sum->hp + 1});
    });
    world.query<>().each([&](Entity entity) { world.add<Frozen>(entity); });
    CHECK(world.get<Health>(d)->hp == 4);
}

TEST_CASE_METHOD(FourEntities, "observers see the values that earlier observers queued",
                 "[deferring]") {
    auto likes = world.relation<Likes>();
    world.add(a, Health{});
    likes.add(a, b, {0});
    world.spawn_many(3, Frozen{});
    world.on_despawn([&](const stele::DespawnEvent&) {
        world.set(a, Health{false, world.get<Health>(a)->hp + 1});
        const float amount = likes.get(a, b)->amount;
        likes.remove(a, b);
        likes.add(a, b, {amount + 1});
    });
    {
        const stele::Lock lock = world.lock();
        world.despawn_all<Frozen>();
        // It matches nothing, but makes every `set` of `Health` wait.
        world.query<Name>().batch().add(Health{}, IfPresent::replace).apply();
    }
    CHECK(world.get<Health>(a)->hp == 3);
    CHECK(likes.get(a, b)->amount == 3);
}

TEST_CASE_METHOD(FourEntities, "a queued batch counts on the despawns before it", "[deferring]") {
    // `a` takes `b` along, and `c` then likes nobody.
    world.relation<ChildOf>().add(b, a);
    world.relation<Likes>().add(c, b, {});
    world.add<Frozen>(a);
    world.add<Velocity>(b);
    world.add(c, Health{false, 1});
    stele::Lock lock = world.lock();
    GENERATE(false, true) ? void(world.despawn(a)) : void(world.despawn_all<Frozen>());
    const auto heal = [](const auto& query) {
        query.batch().add(Health{false, 10}, IfPresent::replace).add(Velocity{}).apply();
    };
    int expected = 15;
    SECTION("it will match") { heal(world.query<>().without_relation<Likes>()); }
    SECTION("it will not") {
        heal(world.query<>().with_relation<Likes>());
        expected = 6;
    }
    world.edit<Health>(c)->hp += 5;
    lock.release();
    CHECK(world.get<Health>(c)->hp == expected);
}

TEST_CASE_METHOD(FourEntities, "an exclusive relation's target agrees with its payload",
                 "[deferring]") {
    auto aims = world.relation<Aims>();
    aims.add(a, b, {1});
    stele::Lock lock = world.lock();
    world.despawn(d);
    aims.set(a, d, {9});
    CHECK(aims.target(a) == b);
    aims.set(a, c, {2});
    REQUIRE(aims.target(a) == c);
    aims.edit(a, c)->shots += 5;
    aims.add(b, a, {});
    aims.remove_sources(a);
    CHECK(!aims.target(b));
    lock.release();
    CHECK(aims.get(a, c)->shots == 7);
}

TEST_CASE_METHOD(FourEntities, "a queued pair's first event has its edits", "[deferring]") {
    std::vector<float> added;
    world.on_pair<Likes>([&](const stele::Event<Likes>& event) {
        REQUIRE(event.kind == stele::PairEvent::Kind::added);
        added.push_back(event.payload->amount);
    });
    auto likes = world.relation<Likes>();
    {
        const stele::Lock lock = world.lock();
        likes.add(a, b, {1});
        likes.edit(a, b)->amount += 1;
        likes.edit(world.spawn(stele::PairTo<Likes>(b, {5})), b)->amount += 1;
    }
    CHECK(added == std::vector{2.0F, 6.0F});
}

TEST_CASE_METHOD(FourEntities, "a batch that will fail shows no values, and takes no edit with it",
                 "[deferring]") {
    world.add(a, Health{false, 1});
    stele::Lock lock = world.lock();
    world.query<>().batch().add(Health{false, 50}).apply();
    CHECK(!world.has<Health>(b));
    ++world.edit<Health>(a)->hp;
    CHECK_THAT(misuse([&] { lock.release(); }), mentions("has already"));
    CHECK(world.get<Health>(a)->hp == 2);
}

TEST_CASE_METHOD(FourEntities,
                 "a batch in an observer of a removal shows its values on all that lose it",
                 "[deferring]") {
    for (const Entity entity : {a, b}) {
        world.add(entity, Health{false, 1});
        world.add<Frozen>(entity);
    }
    std::vector<int> seen;
    world.on_remove<Frozen>([&](Entity entity) {
        if (entity != a) return;
        world.query<Health>()
            .without<Frozen>()
            .batch()
            .add(Health{false, 50}, IfPresent::replace)
            .apply();
        seen.push_back(world.edit<Health>(b)->hp++);
    });
    world.query<Frozen>().batch().remove<Frozen>().apply();
    CHECK(seen == std::vector{50});
    CHECK(world.get<Health>(b)->hp == 51);
}

TEST_CASE("a type that can only be moved is written under a lock like any other", "[deferring]") {
    using Box = std::unique_ptr<int>;
    World world(stele::Schema().component<Box>("Box"));
    const Entity one = world.spawn(std::make_unique<int>(1));
    for (auto [entity, box] : world.query<Box>()) {
        world.remove<Box>(entity);
        world.set(entity, std::make_unique<int>(10));
        *box += 5;
    }
    CHECK(**world.get<Box>(one) == 15);
}

} // namespace test::locked_writes
