// What a later release does with today's journals. It is a program of its own, in which the
// library's list of migrations gives way to one with a step more.
#include "journal/faulty_run.hpp"

#include "../../lib/src/journal/migrations.hpp"

#include <fstream>

namespace {
std::size_t applied = 2;
} // namespace

std::span<const std::string_view> stele::detail::migrations() {
    static const std::string first = [] {
        std::string text;
        std::getline(std::ifstream(STELE_TESTS "/../migrations/0001_tables.sql"), text, '\0');
        return text;
    }();
    static const std::array<std::string_view, 2> all{
        first, "ALTER TABLE ticks ADD COLUMN novelty INTEGER; CREATE TABLE extras (data BLOB);"};
    return std::span(all).first(applied);
}

namespace test::faulty {

/// Ticks 0 to 7 in a journal of version 1.
struct OldJournal : Run {
    OldJournal() {
        applied = 1;
        Journal journal = *Journal::open(path);
        record(journal, 8);
        journal.close().value();
        applied = 2;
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
    REQUIRE(Sql(path)("CREATE TABLE extras (mine)").empty());
    const auto before = files_of(folder);
    CHECK_THAT(failure(Journal::open(path)),
               mentions("cannot migrate it from version 1") && mentions("extras"));
    CHECK((files_of(folder) == before));
    REQUIRE(Sql(path)("DROP TABLE extras").empty());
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

} // namespace test::faulty
