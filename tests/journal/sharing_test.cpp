// One writer and any number of readers.
#include "journal/faulty_run.hpp"
#include "store/child.hpp"

namespace test::faulty::sharing {

void check_refused(const fs::path& path) {
    const Result<Journal> second = Journal::open(path);
    CHECK(code_of(second) == ErrorCode::busy);
    CHECK_THAT(failure(second), mentions(path.string() + ": it is open for writing already"));
}

TEST_CASE_METHOD(Run, "a second writer is refused until the first has closed", "[journal]") {
    const Folder other;
    fs::create_symlink(path, other / "link");
    fs::create_directory_symlink(folder / "", other / "folder");
    const std::vector names{path, other / "link", other / "folder/run"};
    for (const fs::path& first : names) {
        Journal journal = *Journal::open(first);
        for (int round = 0; round < 2; ++round) {
            for (const fs::path& second : names) check_refused(second);
            record(journal, 1);
            REQUIRE(journal.flush());
        }
    }
    require_holds({{0, 6}});
    CHECK(folder.names() == Texts{"run"});
}

TEST_CASE_METHOD(Run, "a writer in another process keeps others out until it ends", "[journal]") {
    Child child([&] {
        Journal journal = *Journal::open(path);
        record(journal, 2);
        return journal.flush() && raise(SIGSTOP) == 0 && journal.close();
    });
    REQUIRE(child.stops());
    check_refused(path);
    require_holds({{0, 2}});
    const bool killed = GENERATE(true, false);
    if (!killed) child.resume();
    REQUIRE((killed ? child.kill() : child.succeeds()));
    CHECK(*Journal::open(path)->record(world_at(2)) == 2);
    require_holds({{0, 3}});
}

TEST_CASE_METHOD(Run, "a closed journal can be read from a read-only folder", "[journal]") {
    const bool watched = GENERATE(false, true);
    const bool alone = GENERATE(false, true);
    CAPTURE(watched, alone);
    {
        Journal journal = *Journal::open(path);
        record(journal, 5);
        REQUIRE(journal.flush());
        const auto cursor = watched ? std::optional(*reader().cursor()) : std::nullopt;
        record(journal, 5);
        REQUIRE(journal.close());
    }
    for (const std::string& name : folder.names()) {
        fs::permissions(folder / name, fs::perms(0444));
        if (alone && name != "run") fs::remove(folder / name);
    }
    fs::permissions(folder / "..", fs::perms(0755));
    fs::permissions(folder / "", fs::perms(0555));
    Child child([&] {
        // No permission binds root.
        if (geteuid() == 0 && setuid(65534) != 0) return false;
        Journal unwritable = *Journal::open(path);
        return reader().verify() && reader().at(9)->hash() == world_at(9).hash() &&
               unwritable.at(9) && code_of(unwritable.record(world_at(10))) == ErrorCode::io;
    });
    CHECK(child.succeeds());
    fs::permissions(folder / "", fs::perms(0755));
}

TEST_CASE_METHOD(Run, "a flight recorder's disk use levels off with an idle cursor attached",
                 "[journal]") {
    Journal journal = *Journal::open(path, {.queue_bytes = 0, .keep_last = 50});
    record(journal, 1);
    stele::JournalCursor idle = *reader().cursor();
    const auto use_after = [&](std::size_t ticks) {
        record(journal, ticks);
        return fs::file_size(path) + fs::file_size(folder / "run-wal");
    };
    // By then the log has been folded in and begun again.
    const std::uintmax_t early = use_after(600);
    CHECK(use_after(thinned ? 600 : 2400) <= early + early / 50);
    CHECK(fs::file_size(path) < 300'000);
    CHECK(code_of(idle.next()) == ErrorCode::stale);
}

} // namespace test::faulty::sharing
