// Files that were saved by a release open in every later one. STELE_FILES names another folder of
// them, such as one that was written on another platform.
#include "formats/museum.hpp"
#include "formats/saved_files.hpp"
#include "support/saves.hpp"

#include <cstdlib>

namespace test::museum {

namespace fs = std::filesystem;
using stele::Journal;
using stele::Snapshot;

using EveryVersion = formats::FilesSince<1>;

TEST_CASE("write the files of tests/formats to STELE_FILES", "[.write]") {
    const char* folder = std::getenv("STELE_FILES");
    REQUIRE(folder != nullptr);
    REQUIRE_FALSE(fs::exists(fs::path(folder) / "hashes.txt"));
    formats::write_files(folder);
}

TEST_CASE_METHOD(EveryVersion, "every saved world has its hash, also through JSON", "[formats]") {
    const std::size_t of_entt = fs::exists(folder / "entt") ? 3 : 0;
    CHECK(check_hashes() == (original == formats::released_folder(1) ? 35 : 117 + of_entt));
}

TEST_CASE("the same games still come to the saved hashes", "[formats]") {
    const Folder today;
    formats::write_files(today / "new");
    for (const fs::path& saved : formats::folders_since(1)) {
        const formats::SavedFiles files(saved);
        for (const std::string& list : formats::files_ending(saved, "hashes.txt")) {
            CAPTURE(saved, list);
            // tests/entt has that game.
            if (list.starts_with("entt/")) continue;
            CHECK(today.read("new/" + list) == files.folder.read(list));
        }
    }
}

TEST_CASE_METHOD(EveryVersion, "a saved world comes back as the game's own structs", "[formats]") {
    const Snapshot saved = load(GENERATE("world.stele", "world.json"));
    CHECK(saved.metadata() == stele::Metadata{{"title", "Opening day"}, {"bytes", {'\0', '\xFF'}}});
    CHECK(saved.schema().fingerprint() == schema().fingerprint());
    CHECK(saved.schema().version() == 1);
    CHECK(saved.schema().modules() == stele::Modules{{"shop", 3}});
    stele::World world(schema());
    stele::LoadReport report;
    REQUIRE(world.restore(saved, {.report = &report}));
    CHECK(to_text(report).empty());
    CHECK(world.full_snapshot().hash() == saved.hash());
    CHECK(world.get<Exhibit>(vase)->label.second == "not \xFF UTF-8");
    CHECK(world.get<Numbers>(guard)->i64 == INT64_MIN);
    CHECK(world.get<Mosaic>(mosaic)->notes[1].size() == 5000);
    CHECK(listed(world.relation<Inside>().sources(hall)) == Entities{mosaic, vase});
    CHECK(world.reader<Guards>("rota").size() == 5);
    CHECK(world.spawn() == stele::Entity(9, 2));
}

TEST_CASE_METHOD(EveryVersion, "a saved diff applies, and can be undone", "[formats]") {
    const std::vector<stele::Change> changes = *stele::changes_from_json(folder.read("diff.json"));
    std::set<std::string_view> kinds;
    for (const stele::Change& change : changes) {
        kinds.insert({to_string(change.op), to_string(change.subject)});
    }
    for (const char* kind :
         {"schema", "spawn", "despawn", "add", "remove", "set", "link", "unlink", "order", "layout",
          "targets", "sources", "rows", "free_slot", "unread", "module"}) {
        CAPTURE(kind);
        CHECK(kinds.contains(kind));
    }
    check_diff("diff.json", "world.stele", "later.stele");
}

TEST_CASE_METHOD(EveryVersion, "saved choices still decide their merge", "[formats]") {
    const Snapshot theirs = load("theirs.stele");
    const stele::Merge merged =
        *stele::merge(load("world.stele"), load("ours.stele"), theirs,
                      {.decisions = *stele::decisions_from_json(folder.read("merge.json"))});
    CHECK(merged.conflicts.size() == 1);
    CHECK(merged.world->hash() == theirs.hash());
}

TEST_CASE_METHOD(EveryVersion, "a saved journal plays again, and can be added to", "[formats]") {
    Journal journal =
        *Journal::open(folder / "run.journal", {.existing = stele::ExistingTicks::append});
    CHECK(failure(journal.verify()) == failure(stele::Result<void>()));
    CHECK(to_string(*journal.ranges()) == "ticks 102 to 112, 120 to 126");
    CHECK((*journal.marks() ==
           std::vector<stele::TickMark>{{"tour", 104}, {"tour", 112}, {"f\xC3\xAAte", 121}}));
    CHECK(to_string(journal.info(103)->inputs.at(1)) == "Nudge {by: -2, whom: 4v0} of player 3");
    CHECK(journal.at(126)->metadata().at("title") == "Opening day");
    CHECK(world_of("run.journal@103:nudge").metadata() == journal.at(103)->metadata());
    CHECK(journal.at(126)->schema().version() == 2);

    stele::World world(schema(2));
    const stele::Comparison again = *stele::resimulate(journal, world, play);
    CHECK(to_string(again.compared) == "ticks 103 to 112, 121 to 126");
    CHECK_FALSE(again.mismatch);
    CHECK(*journal.record(load("later.stele")) == 127);
    CHECK(journal.verify());
}

TEST_CASE_METHOD(EveryVersion, "every complete saved journal verifies", "[formats]") {
    std::size_t count = 0;
    for (const std::string& name : formats::files_ending(original, ".journal")) {
        CAPTURE(name, ++count);
        if (name.ends_with("incomplete.journal")) {
            CHECK_THAT(failure(read(name).verify()), mentions("written to without the -wal file"));
        } else {
            CHECK(failure(read(name).verify()) == failure(stele::Result<void>()));
        }
    }
    CHECK(count >= 2);
}

TEST_CASE_METHOD(EveryVersion, "a journal that a crash left has its last commit", "[formats]") {
    const Journal crashed = read("crashed.journal");
    CHECK(crashed.verify());
    CHECK(to_string(*crashed.ticks()) == "ticks 100 to 104");
    CHECK(crashed.at(*crashed.tick_of("tour"))->hash() == read().at(104)->hash());
}

TEST_CASE_METHOD(EveryVersion, "a saved slot has its name, thumbnail and backup", "[formats]") {
    stele::SaveSlots slots(folder / "slots");
    const std::vector<stele::SlotInfo> listed = *slots.list();
    REQUIRE(listed.size() == 2);
    CHECK(listed[1].name == long_slot);
    CHECK(listed[0].name == odd_slot);
    CHECK((listed[0].thumbnail == std::vector{std::byte{1}, std::byte{2}}));
    CHECK(slots.load(odd_slot)->snapshot.hash() == load("later.stele").hash());
    fs::remove(slots.path(odd_slot));
    CHECK(slots.load(odd_slot)->snapshot.hash() == load("world.stele").hash());
}

TEST_CASE_METHOD(EveryVersion, "a file of a newer format is refused, and says so", "[formats]") {
    const auto refused = [](const auto& result) {
        CHECK(code_of(result) == stele::ErrorCode::newer_format);
        CHECK_THAT(failure(result), mentions("newer") && mentions("version 99"));
    };
    // What such a version holds cannot be known, so nothing else about it may be held against it.
    for (const char* name : {"world.json", "diff.json", "merge.json"}) {
        // The key, and whichever digit the files' own version is.
        std::string text = folder.read(name);
        text.replace(text.find(R"("version": )"), 12, R"("novelty": [], "version": 99)");
        folder.write(name, text);
    }
    refused(stele::load(folder / "world.json"));
    refused(stele::changes_from_json(folder.read("diff.json")));
    refused(stele::decisions_from_json(folder.read("merge.json")));

    std::string journal = folder.read("run.journal");
    journal[63] = 99;
    folder.write("run.journal", journal);
    refused(Journal::open(folder / "run.journal"));

    // The fixed start of a .stele file, and then a header that is no FlatBuffer.
    using namespace std::string_literals;
    folder.write("world.stele", "\x89STELE\r\n"
                                "\x79\xCC\x75\xA0\x69\xD4\xEF\xC4"
                                "\x63\0\0\0\x03\0\0\0new"s);
    refused(stele::load(folder / "world.stele"));
    refused(stele::peek(folder / "world.stele"));
}

} // namespace test::museum
