// One writer and any number of readers.
#include "journal/faulty_run.hpp"
#include "store/child.hpp"

#include <fcntl.h>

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
    REQUIRE(Journal::open(path));
    fs::create_hard_link(path, folder / "same");
    const std::vector names{path, other / "link", other / "folder/run", folder / "same"};
    for (const fs::path& first : names) {
        Journal journal = *Journal::open(first, appending);
        for (int round = 0; round < 2; ++round) {
            for (const fs::path& second : names) check_refused(second);
            record(journal, 1);
            REQUIRE(journal.flush());
        }
    }
    require_holds({{0, 8}});
    CHECK(folder.names() == Texts{"run", "same"});
}

TEST_CASE_METHOD(Run, "a writer in another process keeps others out until it ends", "[journal]") {
    Child child([&] {
        Journal journal = *Journal::open(path);
        record(journal, 2);
        return journal.flush() && raise(SIGSTOP) == 0 && journal.close();
    });
    REQUIRE(child.stops());
    check_refused(path);
    fs::create_hard_link(path, folder / "same");
    check_refused(folder / "same");
    require_holds({{0, 2}});
    const bool killed = GENERATE(true, false);
    if (!killed) child.resume();
    REQUIRE((killed ? child.kill() : child.succeeds()));
    CHECK(*Journal::open(path, appending)->record(world_at(2)) == 2);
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
    Journal journal =
        *Journal::open(path, {.queue_bytes = 0, .keep_last = 50, .keyframe_every = 10});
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

/// Whether another process finds SQLite's locks on the file and on the index of its log.
bool is_locked(const fs::path& path) {
    const auto locked = [](const std::string& name, off_t byte) {
        struct flock range {};
        range.l_type = F_WRLCK;
        range.l_start = byte;
        range.l_len = 1;
        return fcntl(open(name.c_str(), O_RDWR), F_GETLK, &range) == 0 && range.l_type != F_UNLCK;
    };
    return Child([&] {
               return locked(path.string(), 0x4000'0002) && locked(path.string() + "-shm", 128);
           })
        .succeeds();
}

TEST_CASE_METHOD(Run, "nothing that the library closes drops a reader's locks", "[journal]") {
    std::optional<Journal> first = *Journal::open(path);
    record(*first, 1);
    REQUIRE(first->flush());
    const Journal watcher = reader();
    first.reset();
    CHECK(is_locked(path));

    fs::create_hard_link(path, folder / "same");
    const auto use_in_every_way = [&] {
        for (const char* name : {"run", "run-shm", "same"}) {
            CHECK_FALSE(stele::load(folder / name));
            CHECK_FALSE(stele::peek(folder / name));
            CHECK(stele::identify_file(folder / name));
        }
        CHECK(*stele::identify_file(path) == stele::FileKind::journal);
        CHECK_FALSE(stele::save(world_at(0), path));
        CHECK(stele::SaveSlots(folder / "").list());
        CHECK(reader().verify());
        CHECK(Journal::open(path)->mark("here"));
    };
    const auto lowest_free_descriptors = [] {
        std::array<int, 30> numbers{};
        for (int& number : numbers) number = dup(0);
        for (const int number : numbers) close(number);
        return numbers;
    };
    use_in_every_way();
    const auto before = lowest_free_descriptors();
    for (int round = 0; round < 3; ++round) use_in_every_way();
    CHECK(lowest_free_descriptors() == before);
    CHECK(is_locked(path));

    REQUIRE(folder.run("stele mark " + path.string() + " there").status == 0);
    Journal second = *Journal::open(path, appending);
    record(second, 2);
    REQUIRE(second.close());
    CHECK(*watcher.ticks() == TickRange{0, 3});
}

TEST_CASE_METHOD(Run, "a reader in mid-transaction neither stops a recording nor sees it change",
                 "[journal]") {
    const bool old = GENERATE(false, true);
    const std::string ending = GENERATE("it leaves", "it stays", "a crash");
    CAPTURE(old, ending);
    make_closed(old);
    const Tick first = reader().ticks()->end;
    const Journal idle = reader();
    std::optional<Sql> other(path);
    const std::string sums = "SELECT count(*), sum(length(data)) FROM ticks";
    const std::string seen = (*other)("BEGIN; " + sums);
    const std::string bytes = folder.read("run");
    // That has dropped its lock, as it would any program's.
    REQUIRE((*other)("COMMIT; BEGIN; " + sums) == seen);

    Journal journal = *Journal::open(path, with_append({.queue_bytes = 0}));
    // It is enough for SQLite to copy the log into the file, if it is let.
    record(journal, 300);
    REQUIRE(journal.flush());
    CHECK(fs::file_size(path) == bytes.size());
    CHECK((*other)("PRAGMA shrink_memory; " + sums) == seen);
    CHECK(reader().ticks()->end == first + 300);
    if (ending == "it leaves") other.reset();
    record(journal, 300);

    const Run after;
    if (ending != "a crash") REQUIRE(journal.close());
    if (ending == "it leaves") CHECK(folder.names() == Texts{"run"});
    if (ending == "it stays") CHECK((*other)("PRAGMA shrink_memory; " + sums) == seen);
    CHECK(idle.at(first + 599)->hash() == world_at(first + 599).hash());
    fs::copy(folder / "", after.folder / "");
    CHECK(failure(after.reader().verify()) == fine);
    CHECK(after.reader().ticks()->end == first + 600);
    REQUIRE(Journal::open(after.path)->close());
    CHECK(std::ranges::count_if(after.folder.names(), [](const std::string& name) {
              return name.starts_with("run");
          }) == 1);
    CHECK(failure(after.reader().verify()) == fine);
    CHECK(after.reader().ticks()->end == first + 600);
}

TEST_CASE_METHOD(Run, "a recording that began beside a reader survives a crash after it has left",
                 "[journal]") {
    make_closed(false);
    std::optional<Sql> other(path);
    REQUIRE((*other)("BEGIN; SELECT count(*) FROM ticks") == "5 ");
    Journal journal = *Journal::open(path, with_append({.queue_bytes = 0}));
    record(journal, 1);
    other.reset();
    record(journal, 4);
    const Run after;
    fs::copy_file(path, after.path);
    CHECK_THAT(failure(after.reader().verify()), mentions("incomplete"));
    fs::copy_file(folder / "run-wal", after.folder / "run-wal");
    after.require_holds({{0, 10}});
}

TEST_CASE_METHOD(Run, "a reader of a version 1 journal goes on when a writer migrates it",
                 "[journal]") {
    make_closed(true);
    const Journal watcher = reader();
    stele::JournalCursor cursor = *watcher.cursor();
    const std::uint64_t hash = watcher.at(126)->hash();
    Journal journal = *Journal::open(path, appending);
    REQUIRE(journal.resume(200));
    record(journal, 3);
    REQUIRE(journal.flush());
    CHECK(Sql(path)("PRAGMA user_version") == "2 ");
    CHECK(*cursor.next());
    REQUIRE(journal.close());
    CHECK(to_string(*watcher.ranges()) == "ticks 102 to 112, 120 to 126, 200 to 202");
    CHECK(watcher.at(126)->hash() == hash);
    CHECK(watcher.at(202)->hash() == world_at(202).hash());
    CHECK(failure(watcher.verify()) == fine);
}

} // namespace test::faulty::sharing
