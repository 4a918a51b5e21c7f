// How pairs are kept, and the calls that change many of them.
#include "support/allocations.hpp"
#include "world/fixture.hpp"

#include <map>
#include <random>

namespace test::pair_storage {

struct Owes {
    std::int32_t coins;
};
STELE_FIELDS(Owes, coins);

struct Knows {};

stele::Schema debts(const stele::RelationOptions& options = {}) {
    stele::Schema schema;
    schema.relation<Owes>("Owes", options).relation<Knows>("Knows", options);
    schema.reader<Owes>("ledger");
    return schema;
}

enum class Timing : std::uint8_t { at_once, locked, buffered };

/// A world whose observer writes down what it is told, and sometimes despawns the target.
struct Watched {
    Watched(const stele::RelationOptions& options, std::size_t slots) : world(debts(options)) {
        all = world.spawn_many(slots);
        world.on_pair<Owes>([this](const stele::Event<Owes>& event) {
            told.emplace_back(event.source, event.target);
            if (told.size() % 97 == 0) world.despawn(event.target);
        });
    }

    template <class Change> std::size_t change(Timing timing, const Change& make) {
        stele::Commands buffer(world);
        std::optional<stele::Lock> lock;
        if (timing == Timing::locked) lock.emplace(world.lock());
        const bool buffered = timing == Timing::buffered;
        const std::size_t count =
            make(buffered ? buffer.relation<Owes>() : world.relation<Owes>(),
                 buffered ? buffer.relation<Knows>() : world.relation<Knows>());
        buffer.apply();
        return count;
    }

    World world;
    Entities all;
    std::vector<std::pair<Entity, Entity>> told;
};

TEST_CASE("add_many and remove_many do what the single calls do in a loop", "[world]") {
    // The last is big enough for them to prefetch.
    const auto [options, slots] = GENERATE(
        table<stele::RelationOptions, std::size_t>({{{.exclusive = true}, 100},
                                                    {{.ordered = true, .allow_self = true}, 100},
                                                    {stele::RelationOptions(), 51'000}}));
    Watched singly(options, slots);
    Watched together(options, slots);
    std::mt19937 random(1);
    const auto pick = [&] {
        const std::size_t choice = random() % 42;
        return choice == 40   ? Entity()
               : choice == 41 ? Entity(9'000'000, 0)
                              : singly.all[choice * singly.all.size() / 40];
    };
    std::size_t changed = 0;
    for (int round = 0; round < 6; ++round) {
        std::vector<stele::PairWithPayload<Owes>> added;
        std::vector<stele::PairEnds> known;
        std::vector<stele::PairEnds> removed;
        for (int i = 0; i < 150; ++i) {
            added.push_back({pick(), pick(), {i}});
            known.push_back({pick(), pick()});
            removed.push_back({pick(), pick()});
        }
        const auto timing = static_cast<Timing>(round % 3);
        const std::size_t expected = singly.change(timing, [&](auto owes, auto knows) {
            std::size_t count = 0;
            for (const auto& [from, to, debt] : added) count += owes.add(from, to, debt) ? 1U : 0U;
            for (const auto [from, to] : known) count += knows.add(from, to) ? 1U : 0U;
            for (const auto [from, to] : removed) count += owes.remove(from, to) ? 1U : 0U;
            return count;
        });
        CHECK(expected == together.change(timing, [&](auto owes, auto knows) {
            std::size_t count = owes.add_many(added);
            count += knows.add_many(known);
            return count + owes.remove_many(removed) + owes.remove_many({});
        }));
        changed += expected;
        CHECK(together.told == singly.told);
        CHECK(together.world.snapshot().hash() == singly.world.snapshot().hash());
    }
    together.world.check().value();
    CHECK(changed > 200);
}

TEST_CASE("an observer that does nothing makes no difference to pairs", "[world]") {
    // Without one, most changes take a shorter way.
    using stele::Cleanup;
    const auto options = GENERATE(Catch::Generators::values<stele::RelationOptions>(
        {{},
         {.ordered = true, .on_target_despawn = Cleanup::ignore},
         {.exclusive = true},
         {.exclusive = true, .ordered = true, .on_target_despawn = Cleanup::ignore},
         {.allow_self = true, .aspect = stele::own_aspect}}));
    stele::Schema schema;
    schema.component<Name>("Name").relation<Owes>("Owes", options);
    World plain(schema);
    World observed(schema);
    observed.on_pair<Owes>([](const stele::Event<Owes>&) {});
    Entities all = plain.spawn_many(1200, Name{"a name that is too long to be short"});
    (void)observed.spawn_many(1200, Name{"a name that is too long to be short"});
    std::mt19937 random(3);
    const auto agree = [&](const auto& change) {
        return static_cast<bool>(change(plain.relation<Owes>())) ==
               change(observed.relation<Owes>());
    };
    std::size_t disagreements = 0;
    for (int step = 1; step <= 6000; ++step) {
        // On both sides of the end of a page.
        const Entity source = all[step % 50 == 0 ? 1000 : 850 + random() % 350];
        Entity& seat = all[980 + random() % 90];
        Entity target = seat;
        const std::size_t choice = random() % 1000;
        if (choice < 450) {
            disagreements +=
                agree([&](auto owes) { return owes.add(source, target, {step}); }) ? 0U : 1U;
        } else if (choice < 900) {
            const stele::Targets old = plain.relation<Owes>().targets(source);
            if (!old.empty() && choice < (options.exclusive ? 500U : 850U)) {
                target = old[random() % old.size()];
            }
            disagreements +=
                agree([&](auto owes) { return owes.remove(source, target); }) ? 0U : 1U;
        } else if (choice < 905) {
            for (World* world : {&plain, &observed}) {
                world->despawn(target);
                // Some seats keep a dead handle.
                if (const Entity heir = world->spawn(); choice != 900) seat = heir;
            }
        } else if (choice < 930) {
            REQUIRE(plain.snapshot().hash() == observed.snapshot().hash());
        }
    }
    CHECK(disagreements == 0);
    CHECK(plain.relation<Owes>().size() > 100);
    plain.check().value();
}

TEST_CASE("each_pair visits every pair of long lists and long runs, in order", "[world]") {
    const bool exclusive = GENERATE(false, true);
    World world(debts({.exclusive = exclusive}));
    const Entities all = world.spawn_many(200);
    std::vector<std::int32_t> added;
    for (std::size_t i = 1; i < all.size(); ++i) {
        for (std::size_t k = 0; k < (exclusive ? 1 : i % 70 == 0 ? i : 1 + i / 100); ++k) {
            world.relation<Owes>().add(all[i], all[k],
                                       {added.emplace_back(static_cast<int>(i * 1000 + k))});
        }
    }
    const auto visited = [&](const auto& query) {
        std::vector<std::int32_t> found;
        query.template each_pair<const Owes>([&](Entity source, Entity target, const Owes& debt) {
            if (&debt == world.relation<Owes>().get(source, target)) found.push_back(debt.coins);
        });
        return found;
    };
    CHECK(visited(world.query<>()) == added);
    std::erase_if(added, [](std::int32_t coins) { return coins % 1000 != 0; });
    CHECK(visited(world.query<>().with_relation<Owes>(all[0])) == added);
}

TEST_CASE("a cascade in a big world takes every pair of its victims", "[world]") {
    stele::Schema schema;
    schema.relation<Owes>("Owes").relation<Knows>("Knows",
                                                  {.on_target_despawn = stele::Cleanup::cascade});
    World world(schema);
    const Entities all = world.spawn_many(51'000);
    const auto nth = [&](std::size_t i) { return all[i * 100]; };
    for (std::size_t i = 1; i <= 200; ++i) {
        world.relation<Knows>().add(nth(i), nth(0));
        for (std::size_t k = 300; k < 305; ++k) {
            world.relation<Owes>().add(nth(i), nth(k), {1});
            world.relation<Owes>().add(nth(k), nth(i), {1});
        }
    }
    world.relation<Owes>().add(nth(300), nth(301), {1});
    world.despawn(nth(0));
    CHECK(world.size() == all.size() - 201);
    CHECK(world.relation<Owes>().size() == 1);
    world.check().value();
}

TEST_CASE("a relation reached by name takes many pairs too", "[world]") {
    World world(debts());
    const Entities all = world.spawn_many(3);
    const std::vector<stele::PairEnds> ends{{all[0], all[1]}, {all[0], all[2]}, {all[0], all[1]}};
    const std::vector<stele::PairWithPayload<stele::Value>> debt{
        {all[0], all[1], stele::Value::object({{"coins", 5}})}};
    CHECK(world.relation("Knows").add_many(ends) == 2);
    CHECK(world.relation("Owes").add_many(debt) == 1);
    CHECK(world.relation<Owes>().get(all[0], all[1])->coins == 5);
    CHECK_THROWS_AS(world.relation("Owes").add_many(ends), stele::UsageError);
    CHECK_THROWS_AS(world.relation("Knows").add_many(debt), stele::UsageError);
    CHECK(world.relation("Owes").remove_many(ends) == 1);
}

TEST_CASE("a pair with no other near it takes little memory", "[world]") {
    World world(debts({.exclusive = GENERATE(false, true)}));
    const Entities all = world.spawn_many(100'000);
    // Some of these are near enough to share an array.
    const std::size_t gap = GENERATE(1000U, 60U, 30U, 15U);
    const std::size_t bytes = bytes_allocated_in([&] {
        for (std::size_t i = gap; i < all.size(); i += gap) {
            world.relation<Knows>().add(all[i], all[i - gap / 2]);
        }
    });
    // That counts the room that is kept for more.
    CHECK(bytes / world.relation<Knows>().size() < (gap == 1000 ? 512 : 1000));
}

TEST_CASE("pairs are found however thickly they lie, and after a restore", "[world]") {
    const bool exclusive = GENERATE(false, true);
    World world(debts({.exclusive = exclusive}));
    const Entities all = world.spawn_many(3000);
    auto owes = world.relation<Owes>();
    std::map<Entity, Entity> expected;
    std::mt19937 random(2);
    for (const std::size_t most : {2U, 10U, 40U, 100U, 400U}) {
        const stele::Snapshot before = world.snapshot();
        for (std::size_t i = 0; i < 3 * most + 50; ++i) {
            const Entity source = all[1 + random() % 2999];
            const Entity target = all[random() % source.index()];
            if (!expected.contains(source) && owes.add(source, target, {1})) {
                expected[source] = target;
            }
            if (expected.size() <= most) continue;
            const auto old = std::next(expected.begin(), static_cast<int>(random() % most));
            REQUIRE(owes.remove(old->first, old->second));
            expected.erase(old);
        }
        const stele::Snapshot after = world.snapshot();
        world.restore(before).value();
        world.check().value();
        world.restore(after).value();
        world.check().value();
        CHECK(owes.size() == expected.size());
        CHECK(std::ranges::all_of(expected,
                                  [&](auto pair) { return owes.has(pair.first, pair.second); }));
    }
}

TEST_CASE("a loop keeps its target and payload while other sources get pairs", "[world]") {
    World world(debts({.exclusive = true}));
    const Entities all = world.spawn_many(200);
    auto owes = world.relation<Owes>();
    owes.add(all[199], all[0], {7});
    const stele::Targets targets = owes.targets(all[199]);
    const auto first = targets.begin();
    owes.each_target(all[199], [&](Entity, const Owes& debt) {
        for (std::size_t i = 2; i < 199; ++i) owes.add(all[i], all[1], {1});
        CHECK(&debt == owes.get(all[199], all[0]));
    });
    CHECK(*first == all[0]);
    CHECK(targets[0] == all[0]);
}

} // namespace test::pair_storage
