// The queue between the game and the disk, and when ticks are committed.
#include "journal/faulty_run.hpp"

namespace test::faulty::queue {

TEST_CASE_METHOD(Run, "record waits for room in a full queue, counts the stall and drops nothing",
                 "[journal]") {
    // The second is smaller than any tick, each of which then waits alone.
    const std::size_t capacity = GENERATE(20'000U, 1U);
    FaultyDisk disk;
    Journal journal = *Journal::open(path, {.queue_bytes = capacity});
    disk.hold(true);
    record(journal, 1);
    disk.wait_for_held_thread();
    record(journal, 1);
    const std::size_t one = journal.status().queued_bytes;
    const std::size_t fitting = std::max<std::size_t>(capacity / one, 1);
    record(journal, fitting - 1);
    const stele::RecordingStatus full = journal.status();
    CHECK((full.stalls == 0 && !full.durable && full.queued_bytes == fitting * one));

    // Queueing is far quicker than committing, so the game soon catches up with the disk.
    std::size_t most = 0;
    disk.hold(false);
    while (journal.status().stalls == 0) {
        REQUIRE(journal.status().next < 100'000);
        record(journal, 1);
        most = std::max(most, journal.status().queued_bytes);
    }
    CHECK(most <= std::max(capacity, one));
    CHECK(journal.status().stalled.count() > 0);
    REQUIRE(journal.flush());
    CHECK(journal.status().queued_bytes == 0);
    require_holds({{0, journal.status().next}});
}

TEST_CASE_METHOD(Run, "record and mark leave the disk to the journal's thread, if there is one",
                 "[journal]") {
    const bool queued = GENERATE(true, false);
    FaultyDisk disk;
    Journal journal = *Journal::open(path, {.queue_bytes = queued ? 1U << 20 : 0, .keep_last = 30});
    const std::size_t before = disk.own_operations();
    disk.hold(true);
    record(journal, 20);
    CHECK(journal.mark("boss"));
    const stele::RecordingStatus status = journal.status();
    disk.hold(false);
    CHECK((disk.own_operations() == before) == queued);
    CHECK(status.durable == (queued ? std::nullopt : std::optional<Tick>(19)));
    CHECK((status.queued_bytes != 0) == queued);
    CHECK(status.stalls == 0);
    REQUIRE(journal.close());
    require_holds({{0, 20}});
}

TEST_CASE_METHOD(Run, "a reader sees ticks as often as the game has chosen to commit",
                 "[journal]") {
    const std::size_t every = GENERATE(0U, 1U, 3U);
    const std::size_t queue_bytes = GENERATE(0U, 1U << 20);
    Journal journal = *Journal::open(path, {.commit_every = every, .queue_bytes = queue_bytes});
    const Journal watcher = reader();
    for (Tick count = 1; count <= 7; ++count) {
        record(journal, 1);
        // This waits for the queue.
        CHECK(journal.ticks()->size() == count);
        CHECK(watcher.ticks()->size() == (every == 0 ? 0 : count - count % every));
    }
    REQUIRE(journal.flush());
    CHECK(watcher.ticks()->size() == 7);
}

TEST_CASE_METHOD(Run, "an input journal's queue does not hold the worlds of checkpoints",
                 "[journal]") {
    const auto queued = [&](bool inputs_only, stele::Checkpoints checkpoints) {
        FaultyDisk disk;
        fs::remove(path);
        Journal journal = *Journal::open(path, {.inputs_only = inputs_only});
        stele::World world(clock_schema());
        world.spawn_many(1000, Position{});
        disk.hold(true);
        journal.record(world.snapshot()).value();
        disk.wait_for_held_thread();
        stele::Step step(world, checkpoints);
        for (const char* label : {"walk", "run"}) {
            world.query<Position>().each([](Position& at) { at.x += 1; });
            step.checkpoint(label);
        }
        journal.record(world.snapshot(), step).value();
        const std::size_t bytes = journal.status().queued_bytes;
        disk.hold(false);
        return bytes;
    };
    const std::size_t hashes = queued(false, stele::Checkpoints::hashes);
    CHECK(queued(false, stele::Checkpoints::worlds) > hashes);
    CHECK(queued(true, stele::Checkpoints::worlds) == hashes);
}

TEST_CASE_METHOD(Run, "an input journal stores the world at a mark of the last tick, and on close",
                 "[journal]") {
    const std::size_t commit_every = GENERATE(0U, 1U);
    const auto options = with_append({.commit_every = commit_every, .inputs_only = true});
    Journal journal = *Journal::open(path, options);
    record(journal, 3);
    REQUIRE((journal.mark("boss") && journal.mark("boss")));
    record(journal, 2);
    REQUIRE((journal.mark("late", 3) && journal.mark("now", 4)));
    record(journal, 2);
    REQUIRE(journal.close());
    {
        Journal again = *Journal::open(path, options);
        record(again, 2);
    }
    require_holds({{0, 9}});
    CHECK(reader().marks()->size() == 3);
    for (Tick tick = 0; tick < 9; ++tick) {
        CAPTURE(tick);
        const Result<Snapshot> world = reader().at(tick);
        if (tick % 2 == 0) CHECK(world->hash() == world_at(tick).hash());
        if (tick % 2 == 1) CHECK(code_of(world) == ErrorCode::not_stored);
    }
}

} // namespace test::faulty::queue
