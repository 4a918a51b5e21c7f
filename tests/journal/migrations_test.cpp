// Journals of other versions, and files that are no journals.
#include "journal/faulty_run.hpp"

#include <fstream>

namespace test::faulty::migrations {

std::map<std::string, std::string> files_of(const Folder& folder) {
    std::map<std::string, std::string> files;
    for (const std::string& name : folder.names()) files[name] = folder.read(name);
    return files;
}

/// Ticks 0 to 7 in a journal of version 1.
struct OldJournal : Run {
    OldJournal() {
        const Run current;
        Journal journal = *Journal::open(current.path);
        record(journal, 8);
        journal.close().value();
        std::string tables;
        std::getline(std::ifstream(STELE_TESTS "/../migrations/0001_ticks.sql"), tables, '\0');
        REQUIRE(Sql(path)("PRAGMA auto_vacuum = INCREMENTAL;" + tables +
                          "PRAGMA application_id = " + Sql(current.path)("PRAGMA application_id") +
                          "; PRAGMA user_version = 1; ATTACH '" + current.path.string() +
                          R"(' AS new;
            INSERT INTO headers SELECT * FROM new.headers;
            INSERT INTO extent SELECT id, first_tick, end_tick, checksum FROM new.extent;
            INSERT INTO ticks SELECT tick, keyframe, header, hash, inputs, data_checksum, checksum,
                data FROM new.ticks)")
                    .empty());
    }

    [[nodiscard]] std::string layout() const {
        return Sql(path)("PRAGMA user_version; SELECT sql FROM sqlite_master");
    }
};

TEST_CASE_METHOD(OldJournal, "an old journal is read as it is, and upgraded by a writer",
                 "[journal]") {
    const auto before = files_of(folder);
    require_holds({{0, 8}});
    CHECK(reader().marks()->empty());
    CHECK((files_of(folder) == before));

    Journal journal = *Journal::open(path);
    record(journal, 2);
    REQUIRE(journal.mark("boss", 3));
    REQUIRE(journal.close());
    CHECK(layout().starts_with("2 "));
    require_holds({{0, 10}});
    CHECK(*reader().tick_of("boss") == 3);
}

TEST_CASE_METHOD(OldJournal, "a migration that fails half way changes nothing", "[journal]") {
    REQUIRE(Sql(path)("CREATE TABLE marks (mine)").empty());
    const auto before = files_of(folder);
    CHECK_THAT(failure(Journal::open(path)),
               mentions("cannot migrate it from version 1") && mentions("marks"));
    CHECK((files_of(folder) == before));
    REQUIRE(Sql(path)("DROP TABLE marks").empty());
    require_holds({{0, 8}});
}

TEST_CASE_METHOD(OldJournal, "a fault at any file operation leaves a migration whole or undone",
                 "[journal]") {
    const Fault fault = GENERATE(Fault::once, Fault::lasting, Fault::full, Fault::power_cut);
    // As a recorder of that version left it if it was closed, or if it was not.
    (void)Sql(path)(GENERATE("PRAGMA journal_mode = DELETE", "PRAGMA journal_mode = WAL"));
    const std::string bytes = folder.read("run");
    const std::string old_layout = layout();
    REQUIRE(Journal::open(path));
    const std::string new_layout = layout();
    at_each_operation(fault, [&](std::size_t after) {
        for (const std::string& name : folder.names()) fs::remove(folder / name);
        folder.write("run", bytes);
        FaultyDisk disk;
        disk.plan(fault, after);
        const bool opened = bool(Journal::open(path));
        const bool struck = disk.struck();
        if (fault == Fault::power_cut) disk.lose_unsynced(folder / "");
        disk.plan(Fault::none);
        require_holds({{0, 8}});
        if (opened || layout() != old_layout) REQUIRE(layout() == new_layout);
        return struck;
    });
}

TEST_CASE_METHOD(Run, "a foreign or newer database is refused untouched, however it was left",
                 "[journal]") {
    const bool newer = GENERATE(false, true);
    const std::string last_act =
        GENERATE("", "PRAGMA journal_mode = WAL", "PRAGMA journal_mode = WAL; DELETE FROM more",
                 "PRAGMA cache_size = 1; BEGIN; UPDATE more SET x = zeroblob(300000)");
    CAPTURE(newer, last_act);
    const Run source;
    if (newer) REQUIRE(Journal::open(source.path));
    const Sql sql(source.path);
    REQUIRE(sql("CREATE TABLE more (x); INSERT INTO more VALUES (1)").empty());
    if (newer) REQUIRE(sql("PRAGMA user_version = 3").empty());
    REQUIRE_FALSE(sql(last_act).starts_with("error"));
    // What a crash would leave now.
    fs::copy(source.folder / "", folder / "");
    const auto before = files_of(folder);
    REQUIRE((before.size() > 1) == (last_act.find("more") != std::string::npos));
    for (const bool read_only : {true, false}) {
        CHECK(code_of(Journal::open(path, {.read_only = read_only})) ==
              (newer ? ErrorCode::newer_format : ErrorCode::foreign));
        CHECK((files_of(folder) == before));
    }
}

TEST_CASE_METHOD(Run,
                 "a journal that is newer only in its log is refused, and the log not folded in",
                 "[journal]") {
    const Run source;
    REQUIRE(Journal::open(source.path));
    const Sql sql(source.path);
    REQUIRE(sql("PRAGMA journal_mode = WAL; PRAGMA user_version = 3") == "wal ");
    fs::copy(source.folder / "", folder / "");
    const auto before = files_of(folder);
    for (const bool read_only : {true, false}) {
        CHECK(code_of(Journal::open(path, {.read_only = read_only})) == ErrorCode::newer_format);
        // To read the log at all, SQLite has to build its index again, which is the third file.
        CHECK(folder.names() == Texts{"run", "run-shm", "run-wal"});
        for (const char* name : {"run", "run-wal"}) CHECK((folder.read(name) == before.at(name)));
    }
}

} // namespace test::faulty::migrations
