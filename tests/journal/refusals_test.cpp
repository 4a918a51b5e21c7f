// Journals of later versions, files that are no journals, and paths and options that cannot work.
#include "journal/faulty_run.hpp"

namespace test::faulty::refusals {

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
    if (newer) REQUIRE(sql("PRAGMA user_version = 99").empty());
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
    REQUIRE(sql("PRAGMA journal_mode = WAL; PRAGMA user_version = 99") == "wal ");
    fs::copy(source.folder / "", folder / "");
    const auto before = files_of(folder);
    for (const bool read_only : {true, false}) {
        CHECK(code_of(Journal::open(path, {.read_only = read_only})) == ErrorCode::newer_format);
        // To read the log at all, SQLite has to build its index again, which is the third file.
        CHECK(folder.names() == Texts{"run", "run-shm", "run-wal"});
        for (const char* name : {"run", "run-wal"}) CHECK((folder.read(name) == before.at(name)));
    }
}

TEST_CASE_METHOD(Run, "a path that is too long for SQLite is reported as that", "[journal]") {
    make_closed(false);
    const fs::path deep =
        fs::canonical(folder / "") / std::string(200, 'a') / std::string(200, 'b');
    fs::create_directories(deep);
    const auto of_size = [&](std::size_t size) {
        return deep / std::string(size - deep.native().size() - 1, 'c');
    };
    CHECK(Journal::open(of_size(504))->record(world_at(0)));
    fs::create_directory_symlink(deep, folder / "short");
    for (const fs::path& name :
         {of_size(505), folder / "short" / std::string(200, 'c'), folder / std::string(250, 'c')}) {
        const auto too_long = mentions("too long for SQLite");
        CHECK_THAT(failure(Journal::open(name)), too_long);
        CHECK_THAT(failure(reader().copy({0, 5}, name)), too_long);
        REQUIRE(fs::copy_file(path, name));
        CHECK_THAT(failure(Journal::open(name, {.read_only = true})), too_long);
    }
}

TEST_CASE_METHOD(Run, "keyframes cannot be 0 ticks apart", "[journal]") {
    CHECK_THAT(failure(Journal::open(path, {.keyframe_every = 0})), mentions("keyframe_every"));
    CHECK(folder.names().empty());
}

} // namespace test::faulty::refusals
