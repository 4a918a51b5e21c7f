#include "support/allocations.hpp"
#include "support/checked.hpp"
#include "world/fixture.hpp"

#include <random>

namespace test::despawning {

using stele::DespawnEvent;
using stele::PairTo;

constexpr std::size_t many = 100'000;

TEST_CASE_METHOD(FourEntities, "a despawned entity's own pairs go, and their targets live",
                 "[despawning]") {
    world.relation<ChildOf>().add(a, b);
    world.relation<Remembers>().add(a, c);
    round_trip(world);
    world.despawn(a);
    CHECK(world.size() == 3);
    CHECK(world.relation<ChildOf>().sources(b).empty());
    CHECK(world.relation<Remembers>().size() == 0);
}

TEST_CASE_METHOD(FourEntities, "under release the pair goes and the source lives", "[despawning]") {
    world.relation<Likes>().add(a, b, {});
    round_trip(world);
    world.despawn(b);
    CHECK(world.alive(a));
    CHECK(world.relation<Likes>().targets(a).empty());
    CHECK(world.query<>().with_relation<Likes>().count() == 0);
}

TEST_CASE_METHOD(FourEntities,
                 "a cascade takes each entity once, through diamonds, cycles and mixed policies",
                 "[despawning]") {
    const Entity mourner = world.spawn();
    world.relation<ChildOf>().add(b, a);
    for (const auto& [source, target] : {std::pair(c, a), {d, b}, {d, c}, {a, d}, {d, d}}) {
        world.relation<Needs>().add(source, target);
    }
    world.relation<Likes>().add(mourner, d, {});
    world.relation<Remembers>().add(mourner, c);
    if (GENERATE(false, true)) round_trip(world);
    Entities victims;
    world.on_despawn([&](const DespawnEvent& event) { victims.push_back(event.entity); });
    world.despawn(a);
    CHECK(victims == Entities{a, b, c, d});
    round_trip(world);
    CHECK(world.size() == 1);
    CHECK(world.relation<Likes>().size() == 0);
    CHECK(world.relation<Remembers>().has(mourner, c));
    CHECK(world.snapshot().free_slots() == Entities{{1, 1}, {2, 1}, {3, 1}, {4, 1}});
}

TEST_CASE_METHOD(FourEntities,
                 "under ignore the pair stays, and the slot's new tenant has no sources",
                 "[despawning]") {
    auto remembers = world.relation<Remembers>();
    remembers.add(a, b);
    remembers.add(c, b);
    world.despawn(b);
    const Entity tenant = world.spawn();
    if (GENERATE(false, true)) round_trip(world);
    CHECK(remembers.sources(tenant).empty());
    CHECK_FALSE(remembers.has(a, tenant));
    CHECK(world.query<>().with_relation<Remembers>(tenant).empty());
    CHECK(remembers.add(a, tenant));
    round_trip(world);
    CHECK(listed(remembers.targets(a)) == Entities{b, tenant});
    CHECK(remembers.remove(a, b));
    CHECK(remembers.remove_sources(b) == 1);
    CHECK(listed(remembers.sources(tenant)) == Entities{a});
}

TEST_CASE_METHOD(FourEntities, "under ignore a slot's next despawn leaves the older pairs alone",
                 "[despawning]") {
    auto remembers = world.relation<Remembers>();
    for (std::uint32_t generation = 0; generation < 40; ++generation) {
        REQUIRE(remembers.add(a, {b.index(), generation}));
        world.despawn({b.index(), generation});
        world.spawn();
    }
    round_trip(world);
    CHECK(remembers.remove(a, {b.index(), 7}));
    CHECK_FALSE(remembers.remove(a, {b.index(), 40}));
    CHECK(remembers.remove_sources({b.index(), 40}) == 0);
    CHECK(remembers.has(a, {b.index(), 8}));
    CHECK(remembers.targets(a).size() == 39);
    world.despawn(a);
    CHECK(remembers.size() == 0);
    world.check().value();
}

TEST_CASE("a chain 100,000 deep is measured, sorted and cascaded",
          "[hierarchies][relation-queries][despawning]") {
    World world(game_schema());
    auto parent = world.relation<ChildOf>();
    Entities chain = world.spawn_many(many + 1);
    // Children come before their parents, so the sort has the whole chain to climb at once.
    for (std::size_t i = 0; i < many; ++i) parent.add(chain[i], chain[i + 1]);
    std::ranges::reverse(chain);
    round_trip(world);
    CHECK(parent.depth(chain.back()) == many);
    CHECK(parent.ancestors(chain.back()).back() == chain[0]);
    CHECK(parent.descendants(chain[0]).size() == many);
    CHECK((world.query<>().parents_first<ChildOf>().entities() == chain));
    world.despawn(chain[1]);
    CHECK(world.query<>().entities() == Entities{chain[0]});
    world.check().value();
}

TEST_CASE_METHOD(FourEntities, "a target with 100,000 sources is emptied",
                 "[relations][despawning]") {
    world.spawn_many(many, PairTo<Queue>(a, {}), PairTo<Likes>(b, {}), PairTo<ChildOf>(c));
    round_trip(world);
    CHECK(world.relation<Queue>().remove_sources(a) == many);
    world.despawn(b);
    CHECK(world.query<>().with_relation<Queue>().empty());
    CHECK(world.relation<Likes>().size() == 0);
    CHECK(world.relation<ChildOf>().sources(c).size() == many);
    world.despawn(c);
    CHECK(world.size() == 2);
    world.check().value();
}

TEST_CASE_METHOD(FourEntities,
                 "of 100,000 ordered targets, those that outlive a despawn keep their order",
                 "[relations][despawning]") {
    const bool cascade = GENERATE(true, false);
    const std::size_t kept = cascade ? 1000 : 10;
    auto queue = world.relation<Queue>();
    Entities doomed = world.spawn_many(many - kept, Frozen{}, PairTo<ChildOf>(b));
    Entities line = world.spawn_many(kept);
    line.insert(line.end(), doomed.begin(), doomed.end());
    std::ranges::shuffle(line, std::mt19937(1));
    for (const Entity target : line) queue.add(a, target, {static_cast<int>(target.index())});
    // A source that loses all of its targets.
    doomed.resize(500);
    std::ranges::shuffle(doomed, std::mt19937(2));
    for (const Entity target : doomed) queue.add(c, target, {});

    if (cascade) {
        world.despawn(b);
    } else {
        CHECK(world.despawn_all<Frozen>() == many - kept);
    }
    std::erase_if(line, [&](Entity target) { return !world.alive(target); });
    REQUIRE(line.size() == kept);
    CHECK(std::ranges::all_of(line, [&](Entity target) {
        return queue.get(a, target)->ticket == static_cast<int>(target.index());
    }));
    round_trip(world);
    CHECK(listed(queue.targets(a)) == line);
    CHECK(world.query<>().with_relation<Queue>().entities() == Entities{a});
}

TEST_CASE_METHOD(FourEntities,
                 "a despawn observer is told each victim's cause, while all are still whole",
                 "[despawning]") {
    world.set(a, Name{"root"});
    world.relation<Needs>().add(b, a);
    world.relation<ChildOf>().add(c, a);
    world.relation<ChildOf>().add(d, b);
    world.relation<Needs>().add(d, c);
    world.relation<Likes>().add(d, a, {3});
    round_trip(world);
    std::string told;
    world.on_despawn([&](const DespawnEvent& event) {
        told += to_string(event.entity) + ' ' + (event.relation ? event.relation->name : "direct") +
                ' ' + to_string(event.target) + ", ";
        CHECK(world.size() == 4);
        CHECK(world.get<Name>(a)->text == "root");
        CHECK(world.relation<Likes>().get(d, a)->amount == 3);
        CHECK(world.sources(a) == Entities{c, d, b});
    });
    CHECK(world.despawn(a));
    CHECK_FALSE(world.despawn(a));
    CHECK(told == "1v0 direct null, 3v0 ChildOf 1v0, 2v0 Needs 1v0, 4v0 Needs 3v0, ");
}

TEST_CASE_METHOD(FourEntities, "a despawn observer cannot veto", "[despawning]") {
    world.relation<ChildOf>().add(b, a);
    Entities victims;
    world.on_despawn([&](const DespawnEvent& event) {
        victims.push_back(event.entity);
        world.relation<ChildOf>().add(b, c);
        world.despawn(b);
        throw std::runtime_error("no");
    });
    CHECK_THROWS_WITH(world.despawn(a), "no");
    CHECK(victims == Entities{a, b});
    CHECK(world.size() == 2);
    CHECK(world.sources(c).empty());
    world.check().value();
}

TEST_CASE("a world with no relation types despawns without allocating", "[despawning]") {
    World world(stele::Schema().component<Position>("Position"));
    Entities all;
    REQUIRE(allocations_in([&] { all = world.spawn_many(5000, Position{}); }) > 0);
    if (GENERATE(false, true)) round_trip(world);
    // The first despawn makes room for one victim.
    world.despawn(all.back());
    CHECK(allocations_in([&] {
              for (const Entity entity : all) world.despawn(entity);
          }) == 0);
    CHECK(world.size() == 0);
}

} // namespace test::despawning
