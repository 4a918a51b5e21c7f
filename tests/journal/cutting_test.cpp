// Marks, trimming and copying, and what cursors make of them.
#include "journal/playback.hpp"

#include <random>

namespace test::playback::cutting {

/// Ticks 100 to 109, each at the turn of its number.
struct TenTicks {
    Folder folder;
    std::filesystem::path path = folder / "run.journal";
    Journal journal = *Journal::open(path, {.commit_every = 0, .first_tick = 100});

    TenTicks() {
        for (std::uint32_t turn = 100; turn < 110; ++turn) journal.record(at_turn(turn)).value();
    }
};

TEST_CASE_METHOD(TenTicks, "a mark needs a printable name and a tick that is held", "[journal]") {
    for (const char* name : {"", "42", "two\nlines", "\xFF"}) {
        CHECK_THAT(failure(journal.mark(name)), mentions("cannot be a mark"));
    }
    CHECK(code_of(journal.mark("late", 110)) == ErrorCode::not_found);
    CHECK(code_of(Journal::open(folder / "empty")->mark("early")) == ErrorCode::not_found);
    journal.mark("2nd wave ⚔").value();
    CHECK((*journal.marks() == Marks{{"2nd wave ⚔", 109}}));
}

TEST_CASE_METHOD(TenTicks, "a cleared journal starts afresh, also under another schema",
                 "[journal]") {
    journal.mark("boss").value();
    journal.flush().value();
    const Journal reader = *Journal::open(path, {.read_only = true});
    JournalCursor cursor = *reader.cursor();
    REQUIRE(journal.clear());
    CHECK((journal.ticks()->empty() && journal.marks()->empty() && !journal.status().durable));
    CHECK(code_of(cursor.next()) == ErrorCode::stale);
    CHECK(*journal.record(at_turn(7, clock_schema(2))) == 100);
    REQUIRE(journal.flush());
    CHECK((journal.verify() && reader.verify()));
    CHECK(told(reader.at(100)) == "turn 7");
    CHECK(reader.at(100)->schema().version() == 2);
    CHECK(to_string(*reader.ticks()) == "tick 100");
}

TEST_CASE_METHOD(TenTicks, "a repeated mark means its last tick that is left", "[journal]") {
    for (const Tick tick : {107U, 101U, 104U}) journal.mark("boss", tick).value();
    CHECK(*journal.tick_of("boss") == 107);
    journal.trim({102, 106}).value();
    CHECK((*journal.marks() == Marks{{"boss", 104}}));
    JournalCursor cursor = *journal.cursor();
    CHECK_THAT(failure(cursor.seek("bos")), mentions("boss"));
    CHECK(cursor.tick() == 102);
    cursor.seek("boss").value();
    CHECK(told(cursor.snapshot()) == "turn 104");
}

TEST_CASE_METHOD(TenTicks, "a cut or a copy that would leave nothing is refused", "[journal]") {
    CHECK(code_of(journal.trim_to_last(0)) == ErrorCode::invalid);
    CHECK(code_of(journal.trim({110, 120})) == ErrorCode::not_found);
    CHECK(code_of(journal.rewind(99)) == ErrorCode::not_found);
    CHECK(code_of(journal.resume(109)) == ErrorCode::invalid);
    CHECK(code_of(journal.copy({0, 100}, folder / "part")) == ErrorCode::not_found);
    journal.trim_to_last(1000).value();
    CHECK(*journal.record(at_turn(110)) == 110);
    CHECK(to_string(*journal.ranges()) == "ticks 100 to 110");
    journal.close().value();
    CHECK(folder.names() == Texts{"run.journal"});
}

TEST_CASE_METHOD(TenTicks, "a copy replaces no file, and can be appended to", "[journal]") {
    folder.write("notes", "keep me");
    CHECK_THAT(failure(journal.copy({0, 200}, folder / "notes")), mentions("never replaces"));
    CHECK_THAT(failure(journal.copy({0, 200}, path)), mentions("never replaces"));
    CHECK(folder.read("notes") == "keep me");
    journal.copy({103, 106}, folder / "part").value();
    Journal part = *Journal::open(folder / "part", {.existing = stele::ExistingTicks::append});
    CHECK(*part.record(at_turn(7)) == 106);
    part.verify().value();
}

TEST_CASE_METHOD(TenTicks, "a cursor is stale once its tick has gone, until it seeks",
                 "[journal]") {
    JournalCursor early = *journal.cursor(101);
    JournalCursor late = *journal.cursor(107);
    journal.trim_to_last(7).value();
    journal.rewind(105).value();
    for (const std::uint32_t turn : {6U, 7U, 8U}) journal.record(at_turn(turn)).value();
    journal.close().value();
    CHECK_THAT(failure(early.next()), mentions("run.journal: the cursor's tick 101 has gone"));
    CHECK(code_of(late.previous()) == ErrorCode::stale);
    CHECK(told(late.snapshot()) == "turn 107");
    late.seek(107).value();
    CHECK(*late.next());
    CHECK(told(late.snapshot()) == "turn 8");
    CHECK_FALSE(*late.next());
}

TEST_CASE("trimming gives the room back, and keep_last never takes it", "[journal]") {
    const Folder folder;
    World world(game_schema());
    world.spawn_many(2000, Position{});
    std::mt19937 random(1);
    const auto size_after = [&](const char* name, std::uint64_t keep_last, std::uint64_t trim) {
        Journal journal =
            *Journal::open(folder / name, {.commit_every = 9, .keep_last = keep_last});
        for (int tick = 0; tick < 100; ++tick) {
            world.query<Position>().each(
                [&](Position& at) { at.x = static_cast<float>(random()); });
            journal.record(world.snapshot()).value();
        }
        journal.trim_to_last(trim).value();
        CHECK(to_string(*journal.last(3)) == "ticks 97 to 99");
        journal.close().value();
        return std::filesystem::file_size(folder / name);
    };
    const std::uintmax_t whole = size_after("whole", 0, 100);
    CHECK(size_after("trimmed", 0, 3) < whole / 4);
    CHECK(size_after("flight", 3, 100) < whole / 4);
}

TEST_CASE("a journal can start at a tick near the highest", "[journal]") {
    const Folder folder;
    constexpr Tick end = INT64_MAX;
    CHECK(code_of(Journal::open(folder / "a", {.first_tick = end})) == ErrorCode::invalid);
    Journal journal = *Journal::open(folder / "a", {.queue_bytes = 0, .first_tick = end - 2});
    for (const std::uint32_t turn : {1U, 2U}) journal.record(at_turn(turn)).value();
    CHECK(code_of(journal.record(at_turn(3))) == ErrorCode::limit);
    JournalCursor cursor = *journal.cursor();
    CHECK_FALSE(*cursor.previous());
    CHECK(*cursor.next());
    CHECK_FALSE(*cursor.next());
    CHECK(cursor.tick() == end - 1);
    CHECK(code_of(cursor.seek(UINT64_MAX)) == ErrorCode::not_found);
}

} // namespace test::playback::cutting
