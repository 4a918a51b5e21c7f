// The -wal and -journal files beside a journal: its own, another recording's, or none.
#include "journal/faulty_run.hpp"

#include <atomic>

namespace test::faulty::companions {

using Hashes = std::map<Tick, std::uint64_t>;

/// A journal's files at one moment, and what it held.
struct Files {
    std::string main;
    std::string log;
    Hashes hashes;
};

struct Beside : Run {
    void put(const std::string& main, const std::string& suffix = {},
             const std::string& beside = {}) const {
        for (const std::string& name : folder.names()) fs::remove(folder / name);
        if (!main.empty()) folder.write("run", main);
        if (!beside.empty()) folder.write("run" + suffix, beside);
    }

    /// Adds ticks to the journal that `main` is, or to a new one. `game` tells runs apart.
    static Files go_on(const std::string& main, std::size_t ticks, std::uint64_t game, bool crash) {
        const Beside run;
        run.put(main);
        Journal journal = *Journal::open(run.path, with_append({.queue_bytes = 0}));
        while (ticks-- != 0) journal.record(world_at(journal.status().next + game)).value();
        Hashes hashes = hashes_of(journal);
        if (!crash) journal.close().value();
        return {run.folder.read("run"), crash ? run.folder.read("run-wal") : "", std::move(hashes)};
    }

    static std::string old_file(const std::string& name) {
        const Folder place;
        fs::copy_file(version_1(name), place / "file");
        return place.read("file");
    }

    /// What a crash leaves of a version 1 journal after these statements.
    static Files crash_in_version_1(const std::string& statements) {
        const Beside run;
        run.put(old_file("run.journal"));
        const Sql sql(run.path);
        REQUIRE_FALSE(sql("PRAGMA journal_mode = WAL; " + statements).starts_with("error"));
        return {run.folder.read("run"), run.folder.read("run-wal"), {}};
    }

    /// That it reads as it does alone, and can be written to, and that the other file survives.
    void check_not_applied(const std::string& main, const std::string& suffix,
                           const std::string& stray) const {
        put(main);
        Hashes alone = main.empty() ? Hashes() : hashes_of(reader());
        const bool whole = main.empty() || reader().verify();
        put(main, suffix, stray);
        const auto before = files_of(folder);
        std::optional<Journal> watcher;
        if (!main.empty()) {
            watcher = reader();
            CHECK(hashes_of(*watcher) == alone);
            CHECK(watcher->verify().has_value() == whole);
            CHECK((files_of(folder) == before));
        }
        Journal journal = *Journal::open(path, appending);
        alone[*journal.record(world_at(7))] = world_at(7).hash();
        REQUIRE(journal.close());
        CHECK(folder.names() == Texts{"run", "run.stray" + suffix});
        CHECK((folder.read("run.stray" + suffix) == stray));
        CHECK(hashes_of(reader()) == alone);
        CHECK(reader().verify().has_value() == whole);
        if (watcher) CHECK(hashes_of(*watcher) == alone);
    }
};

TEST_CASE_METHOD(Beside, "a -wal file is applied to its own journal, and to no other",
                 "[journal]") {
    const Files closed = go_on({}, 5, 0, false);
    const std::string old = old_file("run.journal");
    // The long ones have had their log copied into the file, and begun again.
    const std::vector<Files> all{closed,
                                 go_on({}, 5, 0, true),
                                 go_on({}, 5, 1, true),
                                 go_on({}, 400, 0, true),
                                 go_on(closed.main, 3, 0, true),
                                 go_on(closed.main, 3, 1, true),
                                 go_on(closed.main, 3, 2, false),
                                 go_on(old, 3, 0, true),
                                 go_on(old, 3, 1, false),
                                 {old, "", {}},
                                 {old_file("crashed.journal"), old_file("crashed.journal-wal"), {}},
                                 {}};
    for (std::size_t log = 0; log < all.size(); ++log) {
        if (all[log].log.empty()) continue;
        CAPTURE(log);
        put(all[log].main, "-wal", all[log].log);
        CHECK(failure(reader().verify()) == fine);
        if (!all[log].hashes.empty()) CHECK(hashes_of(reader()) == all[log].hashes);
        for (std::size_t main = 0; main < all.size(); ++main) {
            CAPTURE(main);
            if (main != log) check_not_applied(all[main].main, "-wal", all[log].log);
        }
    }
}

TEST_CASE_METHOD(Beside, "a -wal file from another moment of the same recording is not applied",
                 "[journal]") {
    const Run source;
    Journal journal = *Journal::open(source.path, {.queue_bytes = 0});
    const auto after = [&](std::size_t ticks) {
        record(journal, ticks);
        return Files{source.folder.read("run"), source.folder.read("run-wal"), {}};
    };
    const Files early = after(5);
    const Files late = after(400);
    check_not_applied(early.main, "-wal", late.log);
    check_not_applied(late.main, "-wal", early.log);
}

TEST_CASE_METHOD(Beside, "the -wal files of two crashes of version 1 are told apart", "[journal]") {
    const std::string mark =
        "UPDATE extent SET marks = marks + 1; UPDATE extent SET marks = marks - 1";
    const Files plain = crash_in_version_1(mark);
    const Files other =
        crash_in_version_1("UPDATE ticks SET hash = hash + 1; PRAGMA wal_checkpoint(RESTART); "
                           "UPDATE ticks SET hash = hash + 1");
    put(plain.main, "-wal", plain.log);
    CHECK(Journal::open(path)->verify());
    CHECK(folder.names() == Texts{"run"});
    check_not_applied(plain.main, "-wal", other.log);
    check_not_applied(plain.main, "-wal", old_file("crashed.journal-wal"));

    // SQLite had copied it into the file already.
    put(old_file("crashed.journal"), "-wal", old_file("crashed.journal-wal"));
    const Sql sql(path);
    REQUIRE(sql("PRAGMA wal_checkpoint").starts_with("0"));
    const Run copied;
    fs::copy(folder / "", copied.folder / "");
    CHECK(*Journal::open(copied.path)->ticks() == TickRange{100, 105});
    CHECK(copied.folder.names() == Texts{"run"});
}

TEST_CASE_METHOD(Beside, "a -journal file undoes its own journal's write, and no other's",
                 "[journal]") {
    const bool old = GENERATE(false, true);
    const std::string main = old ? old_file("run.journal") : go_on({}, 60, 0, false).main;
    put(main);
    const Hashes hashes = hashes_of(reader());
    const auto cut_off = [&](const std::string& start, const std::string& statements) {
        const Beside run;
        run.put(start);
        const Sql sql(run.path);
        REQUIRE(sql("PRAGMA cache_size = 1; BEGIN; " + statements).empty());
        return Files{run.folder.read("run"), run.folder.read("run-journal"), {}};
    };
    const Files own = cut_off(main, "UPDATE ticks SET data = zeroblob(30000)");
    REQUIRE((own.main != main));
    for (const bool read_only : {true, false}) {
        put(own.main, "-journal", own.log);
        CHECK(failure(Journal::open(path, {.read_only = read_only})->verify()) == fine);
        CHECK(hashes_of(reader()) == hashes);
        CHECK(folder.names() == Texts{"run"});
    }

    const Files twin = go_on({}, 60, 1, false);
    check_not_applied(twin.main, "-journal", own.log);
    check_not_applied(go_on(main, 1, 0, false).main, "-journal", own.log);
    check_not_applied({}, "-journal", own.log);
    // This one would leave the file empty.
    const Files making =
        cut_off({}, "CREATE TABLE more (x); INSERT INTO more VALUES (zeroblob(300000))");
    check_not_applied(main, "-journal", making.log);
}

TEST_CASE_METHOD(Beside, "each stray file gets a name of its own, and still works", "[journal]") {
    const std::vector crashes{go_on({}, 5, 0, true), go_on({}, 6, 1, true)};
    for (const Files& crash : crashes) {
        fs::remove(path);
        folder.write("run-wal", crash.log);
        REQUIRE(Journal::open(path));
    }
    REQUIRE(folder.names() == Texts{"run", "run.stray-wal", "run.stray2-wal"});
    folder.write("run.stray2", crashes[1].main);
    CHECK(hashes_of(*Journal::open(folder / "run.stray2")) == crashes[1].hashes);
}

TEST_CASE_METHOD(Beside, "the reader of a deleted journal does not take the next one's -wal file",
                 "[journal]") {
    make_closed(false);
    const Journal watcher = reader();
    fs::remove(path);
    CHECK(watcher.at(4));
    Journal journal = *Journal::open(path);
    record(journal, 9);
    REQUIRE(journal.flush());
    CHECK(code_of(watcher.ticks()) == ErrorCode::stale);
    require_holds({{0, 9}});
}

TEST_CASE_METHOD(Beside, "a journal does not share its log with the readers of the one it replaced",
                 "[journal]") {
    std::optional<Journal> first = *Journal::open(path);
    record(*first, 200);
    REQUIRE(first->flush());
    const Journal watcher = reader();
    first.reset();
    fs::remove(path);
    const bool anew = GENERATE(false, true);
    if (!anew) make_closed(true);
    Journal second = *Journal::open(path, appending);
    record(second, 3);
    REQUIRE(second.flush());
    CHECK(failure(reader().verify()) == fine);
    CHECK(reader().ticks()->end == (anew ? 3 : 130));
    const Result<TickRange> seen = watcher.ticks();
    CHECK((seen ? *seen == TickRange{0, 200} : code_of(seen) == ErrorCode::stale));
}

TEST_CASE_METHOD(Beside, "another program may fold in the log, after a crash or before one",
                 "[journal]") {
    const Files crash = go_on({}, 5, 0, true);
    put(crash.main, "-wal", crash.log);
    REQUIRE(Sql(path)("SELECT count(*) FROM ticks") == "5 ");
    REQUIRE(folder.names() == Texts{"run"});
    require_holds({{0, 5}});

    Journal journal = *Journal::open(path, with_append({.queue_bytes = 0}));
    record(journal, 2);
    REQUIRE(Sql(path)("PRAGMA wal_checkpoint(TRUNCATE)") == "0 0 0 ");
    record(journal, 2);
    const Run sent;
    fs::copy_file(path, sent.path);
    CHECK_THAT(failure(sent.reader().verify()), mentions("it is incomplete"));
    require_holds({{0, 9}});
}

TEST_CASE_METHOD(Beside, "a crashed journal is incomplete until its -wal file is beside it",
                 "[journal]") {
    const std::size_t ticks = GENERATE(0U, 5U, 400U);
    const Files crash =
        ticks == 0 ? Files{old_file("crashed.journal"), old_file("crashed.journal-wal"), {}}
                   : go_on({}, ticks, 0, true);
    const auto incomplete = mentions("it is incomplete");
    put(crash.main);
    for (const bool read_only : {true, false, true}) {
        Journal journal = *Journal::open(path, {.read_only = read_only});
        CHECK_THAT(failure(journal.verify()), incomplete);
        if (ticks == 400) CHECK(journal.at(9)->hash() == world_at(9).hash());
        if (!read_only) CHECK(code_of(journal.record(world_at(0))) == ErrorCode::invalid);
    }
    if (ticks == 400) {
        const auto listed = folder.run("stele log run --last 1");
        CHECK(listed.status == 0);
        CHECK_THAT(listed.err, incomplete);
    }
    for (const char* change :
         {"stele trim run --last 1", "stele mark run here", "stele record run run@9"}) {
        const auto refused = folder.run(change);
        CHECK(refused.status == 2);
        CHECK_THAT(refused.err, incomplete);
    }
    REQUIRE(folder.names() == Texts{"run"});
    folder.write("run-wal", crash.log);
    CHECK(failure(reader().verify()) == fine);
    CHECK(reader().ticks()->size() == (ticks == 0 ? 5 : ticks));

    put(crash.main);
    REQUIRE(Journal::open(path, appending)->record(world_at(0)));
    CHECK_THAT(failure(reader().verify()), incomplete);
    Journal journal = *Journal::open(path);
    REQUIRE(journal.clear());
    CHECK(failure(journal.verify()) == fine);
    CHECK(failure(reader().verify()) == fine);
}

TEST_CASE_METHOD(Beside, "a -wal file that is empty or damaged at its start counts as missing",
                 "[journal]") {
    const Files crash = go_on({}, 5, 0, true);
    for (const std::size_t at : {0U, 9U, 13U, 20U, 30U, 100U}) {
        CAPTURE(at);
        std::string log = crash.log;
        log[at] ^= 1;
        put(crash.main, "-wal", log);
        CHECK_THAT(failure(reader().verify()), mentions("incomplete"));
    }
    folder.write("run-wal", "");
    CHECK_THAT(failure(reader().verify()), mentions("incomplete"));
}

TEST_CASE_METHOD(Beside, "a journal that is recording is never taken for incomplete", "[journal]") {
    make_closed(false);
    std::atomic<bool> ended = false;
    std::thread recorder([&] {
        for (int opening = 0; opening < (thinned ? 4 : 12); ++opening) {
            Journal journal = *Journal::open(
                path, with_append({.queue_bytes = 0, .keep_last = 4, .keyframe_every = 2}));
            record(journal, opening % 4 == 0 ? 300 : 2);
        }
        ended = true;
    });
    std::string verdict = fine;
    while (!ended && verdict == fine) {
        const Result<Journal> opened = Journal::open(path, {.read_only = true});
        verdict = opened ? failure(opened->verify()) : failure(opened);
    }
    recorder.join();
    CHECK(verdict == fine);
    CHECK(std::ranges::none_of(folder.names(), is_stray));
}

} // namespace test::faulty::companions
