#include "support/checked.hpp"
#include "world/fixture.hpp"

#include <atomic>
#include <set>
#include <thread>

namespace test::parallel {

using stele::JobCommands;
using stele::PairTo;

/// Calls `work` with each number below `count`, on a thread each.
template <class Work> void on_threads(std::size_t count, const Work& work) {
    std::vector<std::thread> threads;
    threads.reserve(count);
    for (std::size_t i = 0; i < count; ++i) threads.emplace_back(work, i);
    for (std::thread& thread : threads) thread.join();
}

/// A game's job system, which starts from the last job.
struct Backwards : stele::JobSystem {
    std::size_t threads = 1;
    int rounds = 0;

    void run(std::size_t count, Task task) override {
        ++rounds;
        std::atomic<std::size_t> taken = 0;
        on_threads(threads, [&](std::size_t) {
            for (std::size_t i = taken++; i < count; i = taken++) task(count - 1 - i);
        });
    }
};

/// 6,000 entities in two tables, each with its index as its `hp`.
Entities populate(World& world) {
    Entities all =
        stele::Template(world).set(Position{}, Glow{}).spawn_many(6000, [](std::size_t i) {
            return Health{false, static_cast<int>(i + 1)};
        });
    for (std::size_t i = 3; i < all.size(); i += 3) {
        world.relation<Queue>().add(all[i], all[i - 1], {});
    }
    return all;
}

/// Plays at 1, 2 and 8 threads of the world's and of a game's, and expects one hash.
void expect_one_hash(stele::detail::FunctionRef<void(World&, const Entities&)> play) {
    std::set<std::uint64_t> hashes;
    for (const unsigned threads : {1U, 2U, 8U}) {
        for (const bool own : {true, false}) {
            Backwards jobs;
            jobs.threads = threads;
            World world(game_schema(), {.threads = threads, .jobs = own ? nullptr : &jobs});
            const Entities all = populate(world);
            if (threads == 2) round_trip(world);
            (void)world.snapshot();
            play(world, all);
            world.check().value();
            hashes.insert(world.snapshot().hash());
            CHECK((jobs.rounds == 0) == own);
        }
    }
    CHECK(hashes.size() == 1);
}

TEST_CASE("par_each gives one hash on any number of threads, spawns, despawns and pairs included",
          "[par-each]") {
    expect_one_hash([](World& world, const Entities& all) {
        for (int tick = 0; tick < 2; ++tick) {
            world.query<Health>().par_each([&](JobCommands& job, Entity entity, Health& health) {
                const int roll = ++health.hp % 16;
                if (roll == 0) job.despawn(entity);
                if (roll == 1) {
                    job.spawn(Health{true, health.hp}, Name{"egg"}, PairTo<ChildOf>(entity));
                }
                if (roll == 2) job.relation<Queue>().add(entity, all[1], {health.hp});
                if (roll == 3) job.relation<Aims>().set(all[1], entity, {health.hp});
                if (roll == 4) job.add<Frozen>(entity);
                if (roll == 5) job.remove<Glow>(entity);
                if (roll == 6) job.set(all[1], Name{to_string(entity)});
            });
        }
        // A sixteenth die in each tick, and as many eggs are laid in the first.
        CHECK(world.size() == 6000 - 375);
        CHECK(world.relation<ChildOf>().size() == 375);
    });
}

TEST_CASE("par_each gives its spawns their ids at the flush, in row order", "[par-each]") {
    expect_one_hash([](World& world, const Entities&) {
        const Entities rows = visited(world.query<Health>());
        world.query<const Health>().par_each([](JobCommands& job, Entity entity, const Health&) {
            job.spawn(PairTo<ChildOf>(entity));
        });
        Entities parents;
        for (std::uint32_t i = 6001; i <= 12000; ++i) {
            parents.push_back(world.relation<ChildOf>().target({i, 0}));
        }
        CHECK(parents == rows);
    });
}

TEST_CASE("a job can run nested queries, and its edits are saved", "[par-each]") {
    expect_one_hash([](World& world, const Entities& all) {
        auto queue = world.relation<Queue>();
        world.query<const Health, stele::Lookup<Glow>>().par_each([&](Entity entity, const Health&,
                                                                      Glow& glow) {
            const auto behind =
                world.query<const Health>().with_relation<Queue>(entity).parents_first<ChildOf>();
            behind.each([&](const Health& other) { glow.strength = static_cast<float>(other.hp); });
            world.edit<Position>(entity)->x = 1;
            world.set_field(entity, "Position", "y", 2);
            queue.each_target(entity, [&](Entity ahead) { queue.edit(entity, ahead)->ticket = 3; });
        });
        const Snapshot saved = world.snapshot();
        CHECK(saved.get_field(all[5996], "Glow", "strength") == Value(5998.0F));
        CHECK(saved.get(all[5999], "Position") == stele::to_value(Position{1, 2}));
        CHECK(saved.pairs("Queue", all[5997]).at(0).payload["ticket"] == 3);
    });
}

TEST_CASE("when jobs throw, the others finish and the earliest row's exception goes on",
          "[par-each]") {
    expect_one_hash([](World& world, const Entities&) {
        const Entities rows = visited(world.query<Health>());
        const auto fail = [&](JobCommands& job, Entity entity, const Health&) {
            if (entity == rows[1000] || entity == rows[5000]) {
                throw std::runtime_error(to_string(entity));
            }
            job.add<Frozen>(entity);
        };
        CHECK_THROWS_WITH(world.query<const Health>().par_each(fail), to_string(rows[1000]));
        CHECK((!world.locked() && world.has<Frozen>(rows[999]) && !world.has<Frozen>(rows[1001])));
        CHECK(world.has<Frozen>(rows.back()));
    });
}

TEST_CASE("a job that changes the world directly is misuse", "[par-each]") {
    World world(game_schema().reader<Queue>("line"), {.threads = 4});
    populate(world);
    const auto in_jobs = [&](const auto& action) {
        return misuse_in(
            world, [&] { world.query<>().par_each([&](Entity entity) { (void)action(entity); }); });
    };
    CHECK_THAT(in_jobs([&](Entity e) { return world.despawn(e); }),
               mentions("despawn 1v0 while par_each"));
    CHECK_THAT(in_jobs([&](Entity e) { return world.set(e, Position{}); }),
               mentions("set Position of 1v0"));
    CHECK_THAT(in_jobs([&](Entity e) { return world.relation<Queue>().edit_payloads(e); }),
               mentions("edit Queue of 4v0"));
    CHECK_THAT(in_jobs([&](Entity) { return world.spawn(); }), mentions("spawn while par_each"));
    CHECK_THAT(in_jobs([&](Entity) { return world.despawn_all<Health>(); }),
               mentions("while par_each"));
    CHECK_THAT(in_jobs([&](Entity) { world.query<>().par_each([] {}); }),
               mentions("start par_each"));
    CHECK_THAT(misuse_in(world, [&] { world.query<>().parents_first<ChildOf>().par_each([] {}); }),
               mentions("parents first by ChildOf"));
}

TEST_CASE("a shared relation gives one hash on any number of threads", "[shared-relations]") {
    expect_one_hash([](World& world, const Entities& all) {
        auto queue = world.shared_relation<Queue>();
        world.query<const Health>().par_each([&](Entity entity, const Health& health) {
            for (const Entity ahead : queue.targets(entity)) {
                queue.remove(entity.index(), entity, ahead);
            }
            queue.add(entity.index(), entity, all[0],
                      {static_cast<int>(queue.sources(entity).size())});
            queue.set(entity.index(), all[0], all[1], {health.hp});
        });
        queue.close();
        CHECK(queue.size() == 6000);
        CHECK(listed(queue.sources(all[0])) == Entities(all.begin() + 1, all.end()));
        CHECK(queue.get(all[0], all[1])->ticket == 6000);
    });
}

TEST_CASE_METHOD(
    FourEntities,
    "a shared relation reads its opening state, and writes by job and then in issue order",
    "[shared-relations]") {
    world.relation<Queue>().add(a, b, {-1});
    const Entities workers = world.spawn_many(30);
    round_trip(world);
    std::atomic<int> surprises = 0;
    {
        auto queue = world.shared_relation<Queue>();
        on_threads(workers.size(), [&](std::size_t thread) {
            const std::size_t job = workers.size() - 1 - thread;
            queue.add(job, workers[job], d, {1});
            queue.remove(job, workers[job], d);
            queue.add(job, workers[job], d, {2});
            queue.set(job, a, b, {static_cast<int>(job)});
            queue.each_target(
                a, [&](Entity, const Queue& pair) { surprises += pair.ticket == -1 ? 0 : 1; });
            surprises += queue.sources(d).empty() ? 0 : 1;
        });
        CHECK(world.relation<Queue>().set(a, b, {-2}).queued());
        CHECK(world.despawn(workers[0]).queued());
    }
    CHECK(surprises == 0);
    round_trip(world);
    const auto queue = world.relation<Queue>();
    CHECK(listed(queue.sources(d)) == Entities(workers.begin() + 1, workers.end()));
    CHECK((queue.get(workers[7], d)->ticket == 2 && queue.get(a, b)->ticket == 29));
}

TEST_CASE_METHOD(FourEntities, "editing a shared relation, or writing to a closed one, is misuse",
                 "[shared-relations]") {
    world.relation<Likes>().add(a, b, {});
    const auto shared = [&](const auto& action) {
        return misuse_in(world, [&] {
            auto likes = world.shared_relation("Likes");
            (void)action(likes);
        });
    };
    CHECK_THAT(shared([&](auto&) { return world.relation<Likes>().edit(a, b); }),
               mentions("edit Likes of 1v0"));
    CHECK_THAT(shared([&](auto& likes) { likes.add(0, a, c); }),
               mentions("Likes of 1v0: the relation has a payload"));
    CHECK_THAT(shared([&](auto& likes) {
                   likes.close();
                   likes.remove(0, a, b);
               }),
               mentions("Likes has been closed"));
}

TEST_CASE("several threads query one const world, also with queries that are new to it",
          "[threads]") {
    World filled(game_schema());
    const Entities all = populate(filled);
    const Snapshot since = filled.snapshot();
    filled.relation<ChildOf>().add(all[0], all[1]);
    filled.edit<Health>(all[4000])->hurt = true;
    filled.on_despawn([](const stele::DespawnEvent&) {});
    const World& world = filled;

    std::array<std::vector<std::size_t>, 8> answers;
    on_threads(answers.size(), [&](std::size_t thread) {
        std::vector<std::size_t>& out = answers[thread];
        out.push_back(world.query<Health>().with_relation<Queue>().count());
        out.push_back(world.aspect("render").with(stele::lookup("Health")).entities().size());
        out.push_back(world.query<>()
                          .any_of<Name, Health>()
                          .parents_first<ChildOf>()
                          .entities()
                          .back()
                          .index());
        for (auto [entity, health] : world.query<Health>().without<Frozen>()) {
            if (health.hurt && world.get(entity, "Position")) out.push_back(entity.index());
        }
        world.relation<Queue>().each_source(all[2],
                                            [&](Entity source) { out.push_back(source.index()); });
        world.query<Health>()
            .each_change(
                since, [&](Entity entity, stele::Delta<Health>) { out.push_back(entity.index()); })
            .value();
    });
    for (const auto& out : answers) {
        CHECK(out == std::vector<std::size_t>{1999, 6000, 1, 4001, 4, 4001});
    }
    CHECK(!world.locked());
}

} // namespace test::parallel
