// A failure on the journal's thread, and going on after it.
#include "journal/faulty_run.hpp"

namespace test::faulty::stopping {

/// Ticks 0 to 2 are durable, and tick 3 has met a full disk, of which no call has told yet.
struct FullDisk : Run {
    FaultyDisk disk;
    Journal journal = *Journal::open(path);

    FullDisk() {
        record(journal, 3);
        journal.flush().value();
        disk.plan(Fault::full);
        disk.hold(true);
        record(journal, 1);
        disk.hold(false);
        while (!journal.status().stopped) std::this_thread::yield();
    }

    template <class T> static void check_told(const Result<T>& result) {
        CHECK(code_of(result) == ErrorCode::io);
        CHECK_THAT(failure(result), mentions("run: ") && mentions("the disk is full") &&
                                        mentions("the last durable tick is 2"));
    }
};

TEST_CASE_METHOD(FullDisk, "a background failure comes back from whichever call is next",
                 "[journal]") {
    switch (GENERATE(range(0, 9))) {
    case 0: check_told(journal.record(world_at(4))); break;
    case 1: check_told(journal.mark("boss")); break;
    case 2: check_told(journal.flush()); break;
    case 3: check_told(journal.close()); break;
    case 4: check_told(journal.at(0)); break;
    case 5: check_told(journal.resume()); break;
    case 6: check_told(journal.rewind(1)); break;
    case 7: check_told(journal.trim_to_last(1)); break;
    default: check_told(journal.copy({0, 2}, folder / "copy"));
    }
    disk.plan(Fault::none);
    require_holds({{0, 3}});
}

TEST_CASE_METHOD(FullDisk, "recording stays stopped although the disk has room again",
                 "[journal]") {
    disk.plan(Fault::none);
    check_told(journal.record(world_at(4)));
    journal.discard();
    check_told(journal.record(world_at(5)));
    check_told(journal.mark("boss", 1));
    check_told(journal.flush());
    CHECK(journal.at(2)->hash() == world_at(2).hash());
    const stele::RecordingStatus status = journal.status();
    CHECK((status.stopped && status.next == 6 && status.durable == 2 && status.queued_bytes == 0));
    check_told(journal.close());
    CHECK(folder.names() == Texts{"run"});
    require_holds({{0, 3}});
}

TEST_CASE_METHOD(FullDisk, "recording resumes from a keyframe, and notes the gap", "[journal]") {
    check_told(journal.record(world_at(4)));
    disk.plan(Fault::none);
    CHECK(code_of(journal.resume(2)) == ErrorCode::invalid);
    const Tick next = GENERATE(3U, 5U, 90U);
    REQUIRE((next == 5 ? journal.resume() : journal.resume(next)));
    CHECK_FALSE(journal.status().stopped);
    record(journal, 2);
    CHECK((journal.info(next)->keyframe && !journal.info(next + 1)->keyframe));
    CHECK(journal.info(next)->gap == next - 3);
    REQUIRE(journal.close());
    require_holds(next == 3 ? Ranges{{0, 5}} : Ranges{{0, 3}, {next, next + 2}});
}

TEST_CASE_METHOD(FullDisk, "a resume onto a disk that is still full stops again", "[journal]") {
    check_told(journal.flush());
    REQUIRE(journal.resume());
    (void)journal.record(world_at(4));
    check_told(journal.close());
    disk.plan(Fault::none);
    require_holds({{0, 3}});
}

TEST_CASE_METHOD(FullDisk, "a stopped journal can be trimmed, and stays stopped", "[journal]") {
    check_told(journal.flush());
    CHECK_THAT(failure(journal.trim_to_last(2)), mentions("the disk is full"));
    disk.plan(Fault::none);
    REQUIRE(journal.trim_to_last(2));
    check_told(journal.record(world_at(4)));
    REQUIRE(journal.resume());
    record(journal, 1);
    REQUIRE(journal.close());
    require_holds({{1, 3}, {5, 6}});
}

TEST_CASE_METHOD(Run, "a tick that the limits refuse stops recording, and leaves those before it",
                 "[journal]") {
    const std::size_t commit_every = GENERATE(0U, 1U, 10U);
    Journal journal =
        *Journal::open(path, {.commit_every = commit_every, .limits = {.max_entities = 50}});
    record(journal, 3);
    (void)journal.record(play_worlds(1, 51)[0]);
    (void)journal.record(world_at(4));
    const Result<void> flushed = journal.flush();
    CHECK(code_of(flushed) == ErrorCode::limit);
    CHECK_THAT(failure(flushed), mentions("tick 3") && mentions("the last durable tick is 2"));
    REQUIRE(journal.resume());
    record(journal, 1);
    REQUIRE(journal.close());
    require_holds({{0, 3}, {5, 6}});
}

TEST_CASE_METHOD(Run, "a second failure is told too, and no rewind passes over it", "[journal]") {
    FaultyDisk disk;
    Journal journal = *Journal::open(path, {.commit_every = 0, .limits = {.max_entities = 50}});
    record(journal, 3);
    journal.flush().value();
    record(journal, 3);
    (void)journal.record(play_worlds(1, 51)[0]);
    (void)journal.ticks();
    disk.plan(Fault::full);
    CHECK_THAT(failure(journal.rewind(4)),
               mentions("the disk is full") && mentions("the last durable tick is 2"));
    disk.plan(Fault::none);
    REQUIRE(journal.resume());
    CHECK_THAT(failure(journal.mark("lost")), mentions("no tick to mark"));
    REQUIRE(journal.close());
    CHECK(journal.status().next == 7);
}

TEST_CASE_METHOD(Run, "a flight recorder can rewind to any tick that it holds", "[journal]") {
    Journal journal = *Journal::open(path, {.commit_every = 0, .keep_last = 2});
    record(journal, 40);
    REQUIRE(journal.rewind(1));
    REQUIRE(journal.close());
    require_holds({{0, 2}});
}

TEST_CASE_METHOD(Run, "a flight recorder that cannot drop old ticks says so, and records on",
                 "[journal]") {
    Journal journal = *Journal::open(path, {.keep_last = 5, .keyframe_every = 2});
    record(journal, 10);
    REQUIRE(journal.flush());
    const Tick first = journal.ticks()->first;
    const Sql other(path);
    REQUIRE(other("ALTER TABLE marks RENAME TO hidden").empty());
    record(journal, 10);
    const auto told = mentions("cannot drop old ticks");
    CHECK_THAT(failure(journal.flush()), told);
    CHECK((journal.status().cannot_drop && !journal.status().stopped));
    CHECK(*journal.ticks() == TickRange{first, 20});

    const bool mended = GENERATE(false, true);
    if (mended) REQUIRE(other("ALTER TABLE hidden RENAME TO marks").empty());
    record(journal, 1);
    const Result<void> closed = journal.close();
    if (!mended) CHECK_THAT(failure(closed), told);
    CHECK(closed.has_value() == mended);
    CHECK(journal.status().cannot_drop.has_value() != mended);
    CHECK(journal.status().durable == 20);
    CHECK((other("SELECT min(tick) FROM ticks") == std::to_string(first) + " ") != mended);
}

TEST_CASE_METHOD(Run, "a flight recorder with many gaps still drops its old ticks", "[journal]") {
    Journal journal = *Journal::open(path, {.queue_bytes = 0, .keep_last = 100});
    for (Tick tick = 0; tick < 600; tick += 2) {
        REQUIRE(journal.resume(tick));
        record(journal, 1);
        REQUIRE(journal.ranges()->size() <= 105);
    }
    REQUIRE(journal.close());
    CHECK(reader().ranges()->size() == 100);
}

} // namespace test::faulty::stopping
