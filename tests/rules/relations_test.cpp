#include "support/checked.hpp"
#include "support/folder.hpp"
#include "world/fixture.hpp"

#include <random>

namespace test::relations {

TEST_CASE("one struct can be a component and a relation, independently", "[relations]") {
    World world(stele::Schema().component<Likes>("Likes").relation<Likes>("Likes"));
    const Entity fan = world.spawn(Likes{1});
    const Entity idol = world.spawn();
    world.relation<Likes>().add(fan, idol, {2});
    const Snapshot both = *stele::from_json(stele::to_json(world.snapshot()));
    world.remove<Likes>(fan);
    CHECK(world.relation<Likes>().get(fan, idol)->amount == 2);
    REQUIRE(world.restore(both));
    CHECK(world.get<Likes>(fan)->amount == 1);
}

TEST_CASE(
    "a relation can be declared at run time, and a tag cannot be used as a payload or the reverse",
    "[relations]") {
    World world(stele::Schema().relation("Knows").relation(
        "Owes", stele::Type::structure({{"gold", stele::TypeKind::u8}})));
    const Entities two = world.spawn_many(2);
    const Value debt = Value::object({{"gold", 5}});
    CHECK(world.relation("Knows").add(two[0], two[1]));
    CHECK(world.relation("Owes").add(two[0], two[1], debt));
    round_trip(world);
    CHECK(world.relation("Knows").has(two[0], two[1]));
    CHECK(world.relation("Owes").get(two[0], two[1]) == debt);
    CHECK(world.snapshot().pairs("Owes", two[0]).at(0).payload == debt);
    CHECK_THAT(misuse_in(world, [&] { world.relation("Knows").add(two[1], two[0], debt); }),
               mentions("Knows of 2v0: the relation is a tag"));
    CHECK_THAT(misuse_in(world, [&] { world.relation("Owes").add(two[1], two[0]); }),
               mentions("Owes of 2v0: the relation has a payload"));
    CHECK_THAT(misuse_in(world, [&] { (void)world.relation("Knows").get(two[0], two[1]); }),
               mentions("Knows of 1v0: the relation is a tag"));
    CHECK_THAT(
        misuse_in(world,
                  [&] {
                      world.relation("Owes").set(two[0], two[1], Value::object({{"gold", 256}}));
                  }),
        mentions("Owes.gold of 1v0: 256 does not fit u8"));
}

TEST_CASE_METHOD(FourEntities,
                 "add refuses a dead end, a pair that exists and a self pair; set overwrites",
                 "[relations]") {
    auto likes = world.relation<Likes>();
    world.despawn(d);
    REQUIRE(likes.add(a, b, {1}));
    round_trip(world);
    const Snapshot before = world.snapshot();
    CHECK_FALSE(likes.add(a, b, {2}));
    CHECK_FALSE(likes.add(a, d, {2}));
    CHECK_FALSE(likes.add(d, a, {2}));
    CHECK_FALSE(likes.set(a, a, {2}));
    CHECK(world.snapshot().hash() == before.hash());
    CHECK(likes.set(a, b, {3}));
    CHECK(likes.get(a, b)->amount == 3);
    CHECK(world.relation<Needs>().add(a, a));
}

TEST_CASE_METHOD(FourEntities, "remove drops one pair, a source's, a target's, or all",
                 "[relations]") {
    auto likes = world.relation<Likes>();
    for (const Entity source : {a, b, c, d}) {
        for (const Entity target : {a, b, c, d}) likes.add(source, target, {});
    }
    round_trip(world);
    CHECK(likes.remove(a, b));
    CHECK_FALSE(likes.remove(a, b));
    CHECK(likes.remove_targets(b) == 3);
    CHECK(likes.remove_sources(c) == 2);
    CHECK(likes.size() == 6);
    CHECK(world.query<>().with_relation<Likes>().count() == 3);
    CHECK(likes.clear() == 6);
    CHECK(world.query<>().with_relation<Likes>().count() == 0);
}

TEST_CASE_METHOD(FourEntities, "targets and payloads are aligned, and edits in place are saved",
                 "[relations]") {
    auto likes = world.relation<Likes>();
    likes.add(a, b, {1});
    likes.add(a, c, {2});
    likes.add(a, d, *likes.get(a, c));
    likes.remove(a, b);
    round_trip(world);
    likes.edit(a, c)->amount = 20;
    round_trip(world);
    likes.edit_payloads(a)[0].amount = 30;
    round_trip(world);
    CHECK(listed(likes.targets(a)) == Entities{d, c});
    CHECK(likes.payloads(a)[0].amount == 30);
    CHECK(likes.payloads(a)[1].amount == 20);
    CHECK(listed(likes.sources(c)) == Entities{a});
    CHECK(likes.edit(a, b) == nullptr);
}

TEST_CASE_METHOD(FourEntities, "a payload edited in place is diffed and journalled",
                 "[relations]") {
    auto likes = world.relation<Likes>();
    likes.add(a, b, {1});
    likes.add(a, c, {2});
    const Folder folder;
    stele::Journal journal = *stele::Journal::open(folder / "run.journal");
    journal.record(world.snapshot()).value();
    likes.edit(a, b)->amount = 10;
    journal.record(world.snapshot()).value();
    likes.edit_payloads(a)[1].amount = 20;
    journal.record(world.snapshot()).value();

    for (const stele::Tick tick : {1U, 2U}) {
        const stele::Diff edit = stele::diff(*journal.at(tick - 1), *journal.at(tick));
        REQUIRE(edit.size() == 1);
        CHECK(edit.changes()[0].target == (tick == 1 ? b : c));
        CHECK(edit.changes()[0].after == Value(tick == 1 ? 10.0F : 20.0F));
    }
}

TEST_CASE_METHOD(FourEntities, "an exclusive relation re-targets in place, without the old payload",
                 "[relations]") {
    auto aims = world.relation<Aims>();
    aims.add(a, c, {1});
    aims.add(b, c, {2});
    round_trip(world);
    CHECK(aims.add(a, d, {}));
    CHECK(visited(world.query<>().with_relation<Aims>()) == Entities{a, b});
    CHECK(aims.target(a) == d);
    CHECK(aims.get(a, d)->shots == 0);
    CHECK(listed(aims.sources(c)) == Entities{b});
    CHECK(aims.size() == 2);
}

TEST_CASE("depth counts living targets, and a cycle is an error", "[hierarchies]") {
    World world(stele::Schema()
                    .relation<ChildOf>(
                        "ChildOf", {.exclusive = true, .on_target_despawn = stele::Cleanup::ignore})
                    .relation<Needs>("Needs"));
    const Entities e = world.spawn_many(5);
    auto parent = world.relation<ChildOf>();
    for (std::size_t i = 1; i < 5; ++i) parent.add(e[i], e[i - 1]);
    CHECK(parent.depth(e[0]) == 0);
    CHECK(parent.ancestors(e[3]) == Entities{e[2], e[1], e[0]});
    world.despawn(e[0]);
    round_trip(world);
    CHECK(parent.depth(e[3]) == 2);
    CHECK(parent.target(e[1]) == e[0]);

    parent.add(e[1], e[3]);
    CHECK_THAT(misuse_in(world, [&] { (void)parent.depth(e[4]); }),
               mentions("ChildOf of 5v0: its targets form a cycle"));
    CHECK(parent.descendants(e[1]) == Entities{e[2], e[3], e[4]});
    CHECK_THAT(misuse_in(world, [&] { (void)world.relation<Needs>().target(e[1]); }),
               mentions("Needs of 2v0: the relation is not exclusive"));
}

TEST_CASE_METHOD(FourEntities, "descendants lists each entity of a diamond once", "[hierarchies]") {
    auto needs = world.relation<Needs>();
    for (const auto& [source, target] : {std::pair(b, a), {c, a}, {d, b}, {d, c}, {a, d}}) {
        needs.add(source, target);
    }
    round_trip(world);
    CHECK(needs.descendants(a) == Entities{b, c, d});
}

TEST_CASE_METHOD(FourEntities,
                 "an ordered relation keeps both lists in order, and places and moves pairs",
                 "[relations]") {
    auto queue = world.relation<Queue>();
    const Entity e = world.spawn();
    for (const Entity other : {b, c, d}) {
        queue.add(a, other, {static_cast<int>(other.index())});
        queue.add(other, a, {});
    }
    queue.remove(a, b);
    queue.remove(b, a);
    queue.insert(a, e, {.in_targets = 1}, {5});
    queue.insert(e, a, {.in_sources = 0}, {});
    round_trip(world);
    CHECK(listed(queue.targets(a)) == Entities{c, e, d});
    CHECK(listed(queue.sources(a)) == Entities{e, c, d});

    queue.move(a, c, {.in_targets = 99});
    queue.move(d, a, {.in_sources = 1});
    round_trip(world);
    CHECK(listed(queue.targets(a)) == Entities{e, d, c});
    CHECK(queue.payloads(a)[2].ticket == 3);
    CHECK(listed(queue.sources(a)) == Entities{e, d, c});
    CHECK_THAT(misuse_in(world, [&] { world.relation<Likes>().move(a, b, {}); }),
               mentions("Likes of 1v0: the relation is not ordered"));
    CHECK_THAT(misuse_in(world, [&] { world.relation<Likes>().insert(a, b, {}, {}); }),
               mentions("Likes of 1v0: the relation is not ordered"));
}

TEST_CASE_METHOD(FourEntities, "a long list of targets agrees with a vector", "[relations]") {
    auto queue = world.relation<Queue>();
    const Entities pool = world.spawn_many(200);
    Entities model;
    std::mt19937 random(1);
    for (int step = 0; step < 4000; ++step) {
        const Entity target = pool[random() % pool.size()];
        const std::size_t place = random() % 150;
        const bool present = std::erase(model, target) != 0;
        REQUIRE(queue.has(a, target) == present);
        if (present && step % 2 == 0) {
            queue.remove(a, target);
        } else {
            present ? queue.move(a, target, {.in_targets = place})
                    : queue.insert(a, target, {.in_targets = place},
                                   {static_cast<int>(target.index())});
            model.insert(model.begin() + static_cast<std::ptrdiff_t>(std::min(place, model.size())),
                         target);
            REQUIRE(queue.get(a, target)->ticket == static_cast<int>(target.index()));
        }
        REQUIRE(listed(queue.targets(a)) == model);
    }
}

TEST_CASE_METHOD(FourEntities, "the source being visited can be despawned", "[relations]") {
    auto likes = world.relation<Likes>();
    for (const Entity fan : {b, c, d}) likes.add(fan, a, {});
    for (const Entity fan : likes.sources(a)) world.despawn(fan);
    CHECK(world.size() == 1);
}

} // namespace test::relations
