// What this release does with the journals of 1.0.
#include "journal/playback.hpp"

namespace test::playback::upgrade {

/// It has the ticks 102 to 112 and 120 to 126.
struct OldJournal {
    OldJournal() { std::filesystem::copy_file(STELE_TESTS "/formats/v1/run.journal", path); }

    [[nodiscard]] Journal reader() const { return *Journal::open(path, {.read_only = true}); }

    Folder folder;
    std::filesystem::path path = folder / "run";
};

TEST_CASE_METHOD(OldJournal, "an old journal is read as it is, and upgraded by its first change",
                 "[journal]") {
    const std::string before = folder.read("run");
    const Snapshot first = *reader().at(102);
    CHECK(reader().verify());
    CHECK_FALSE(Journal::open(path)->record(first));
    CHECK((folder.read("run") == before && folder.names() == Texts{"run"}));

    Journal journal = *Journal::open(path, {.existing = stele::ExistingTicks::append});
    const Snapshot last = *journal.at(126);
    CHECK_FALSE(journal.info(*journal.record(last))->keyframe);
    journal.resume(130).value();
    journal.record(first).value();
    journal.mark("boss", 103).value();
    journal.close().value();
    CHECK(sql(path, "PRAGMA user_version") == Texts{"2"});
    CHECK(reader().verify());
    CHECK(to_string(*reader().ranges()) == "ticks 102 to 112, 120 to 127, 130");
    CHECK(reader().at(127)->hash() == last.hash());
    CHECK(*reader().tick_of("boss") == 103);
}

TEST_CASE_METHOD(OldJournal, "an old journal can be trimmed and copied at any tick", "[journal]") {
    const Tick first = GENERATE(103U, 107U, 112U, 121U, 125U);
    const std::uint64_t hash = reader().at(first)->hash();
    reader().copy({first, 200}, folder / "copy").value();
    Journal::open(path)->trim({first, 200}).value();
    for (const char* name : {"copy", "run"}) {
        const Journal part = *Journal::open(folder / name, {.read_only = true});
        CHECK(part.verify());
        CHECK(part.cursor()->snapshot().hash() == hash);
    }
}

TEST_CASE_METHOD(OldJournal, "a migration that fails half way changes nothing", "[journal]") {
    sql(path, "CREATE TABLE gaps (mine)");
    const std::string before = folder.read("run");
    CHECK_THAT(failure(Journal::open(path)->trim_to_last(3)),
               mentions("cannot migrate it from version 1") && mentions("gaps"));
    // SQLite counts the attempt in its header.
    CHECK((folder.read("run").substr(100) == before.substr(100)));
    CHECK(folder.names() == Texts{"run"});
    CHECK((sql(path, "PRAGMA user_version") == Texts{"1"} &&
           sql(path, "PRAGMA journal_mode") == Texts{"delete"}));
    CHECK(reader().verify());
}

} // namespace test::playback::upgrade
