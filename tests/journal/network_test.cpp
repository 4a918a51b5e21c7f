// Journals on a network file system. The files and SQLite are real. Only the system's answer about
// the kind of file system is replaced, since a test cannot mount one.
#ifdef __linux__

#include "journal/faulty_run.hpp"
#include "store/child.hpp"

#include <linux/magic.h>
#include <sys/syscall.h>
#include <sys/vfs.h>

#include <atomic>

namespace test::faulty::network {

/// While one exists, this process is an NFS client. A process that began before is on the server.
struct Client {
    static inline std::atomic<bool> exists = false;

    Client() { exists = true; }
    Client(const Client&) = delete;
    Client& operator=(const Client&) = delete;
    ~Client() { exists = false; }
};

} // namespace test::faulty::network

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's are reserved
extern "C" int statfs(const char* path, struct statfs* system) noexcept {
    const auto status = static_cast<int>(syscall(SYS_statfs, path, system));
    if (test::faulty::network::Client::exists) system->f_type = NFS_SUPER_MAGIC;
    return status;
}

namespace test::faulty::network {

template <class T> void check_refused(const Result<T>& result) {
    CHECK(code_of(result) == ErrorCode::busy);
    CHECK_THAT(failure(result), mentions("cannot be read on a network file system"));
}

TEST_CASE_METHOD(Run, "over a network, a journal is read only while it is closed", "[journal]") {
    make_closed(false);
    const auto written = fs::last_write_time(path);
    Child server([&] {
        if (raise(SIGSTOP) != 0) return false;
        Journal journal = *Journal::open(path, appending);
        record(journal, 2);
        if (!journal.flush() || raise(SIGSTOP) != 0) return false;
        record(journal, 2);
        return journal.close().has_value();
    });
    REQUIRE(server.stops());
    const Client client;
    require_holds({{0, 5}});
    const Journal early = reader();
    const Journal idle = reader();
    CHECK(idle.at(4)->hash() == world_at(4).hash());

    server.resume();
    REQUIRE(server.stops());
    const auto before = files_of(folder);
    check_refused(Journal::open(path, {.read_only = true}));
    check_refused(early.at(0));
    check_refused(early.verify());
    CHECK((files_of(folder) == before));

    server.resume();
    REQUIRE(server.succeeds());
    // A file server's clock can be coarse, and a client can cache it.
    fs::last_write_time(path, written);
    CHECK(early.at(8)->hash() == world_at(8).hash());
    CHECK(idle.at(8)->hash() == world_at(8).hash());
    require_holds({{0, 9}});
    CHECK(folder.names() == Texts{"run"});
}

TEST_CASE_METHOD(Run,
                 "a recorder on a network shares no memory, and locks the server's readers out",
                 "[journal]") {
    const bool is_new = GENERATE(true, false);
    if (!is_new) make_closed(false);
    const Client client;
    Journal journal = *Journal::open(path, with_append({.queue_bytes = 0}));
    // It is enough for the log to be copied into the file and begun again.
    record(journal, is_new ? 605 : 600);
    CHECK(fs::exists(folder / "run-wal"));
    CHECK_FALSE(fs::exists(folder / "run-shm"));
    CHECK(Sql(path)("SELECT count(*) FROM ticks") == "error: database is locked");
    check_refused(Journal::open(path, {.read_only = true}));
    CHECK(code_of(Journal::open(path)) == ErrorCode::busy);

    CHECK(journal.at(300)->hash() == world_at(300).hash());
    CHECK(journal.rewind(600));
    CHECK(journal.trim_to_last(101));
    CHECK(journal.copy({500, 510}, folder / "part"));
    REQUIRE(journal.close());
    CHECK(folder.names() == Texts{"part", "run"});
    require_holds({{500, 601}});
}

TEST_CASE_METHOD(Run, "a cursor that outlives its recorder on a network holds no lock",
                 "[journal]") {
    const Client client;
    Journal first = *Journal::open(path);
    record(first, 5);
    stele::JournalCursor cursor = *first.cursor();
    REQUIRE(first.close());
    CHECK(folder.names() == Texts{"run"});

    Journal second = *Journal::open(path, appending);
    record(second, 2);
    REQUIRE(second.flush());
    check_refused(cursor.seek(3));
    REQUIRE(second.close());
    CHECK(cursor.seek(6));
    require_holds({{0, 7}});
}

TEST_CASE_METHOD(Run, "a crashed journal on a network is read from a copy, or after a writer",
                 "[journal]") {
    const Run local;
    {
        const Client client;
        Child game([&] {
            Journal journal = *Journal::open(path);
            record(journal, 5);
            return journal.flush() && raise(SIGSTOP) == 0;
        });
        REQUIRE((game.stops() && game.kill()));
        check_refused(Journal::open(path, {.read_only = true}));
        fs::copy(folder / "", local.folder / "");
        REQUIRE(Journal::open(path)->close());
        CHECK(folder.names() == Texts{"run"});
        require_holds({{0, 5}});
    }
    local.require_holds({{0, 5}});
}

TEST_CASE_METHOD(Run, "a journal that a reader kept in WAL mode is read over a network",
                 "[journal]") {
    {
        Journal journal = *Journal::open(path, {.queue_bytes = 0});
        record(journal, 5);
        const Journal watcher = reader();
        REQUIRE(journal.close());
    }
    fs::remove(folder / "run-shm");
    const Client client;
    require_holds({{0, 5}});
    CHECK(folder.names() == Texts{"run", "run-wal"});
}

} // namespace test::faulty::network

#endif
