// Saving, loading, listing and removing slots, under any name.
#include "support/folder.hpp"
#include "support/memory_files.hpp"
#include "support/saves.hpp"

namespace test::slots {

namespace fs = std::filesystem;
using namespace std::string_literals;
using stele::ErrorCode;
using stele::Metadata;
using stele::SaveSlots;

const std::vector<std::byte> picture{std::byte{0x89}, std::byte{0}, std::byte{0xFF}};

Texts names_in(const SaveSlots& slots) {
    const std::vector<stele::SlotInfo> found = *slots.list();
    Texts names(found.size());
    std::ranges::transform(found, names.begin(), &stele::SlotInfo::name);
    return names;
}

TEST_CASE("a slot gives back its world, metadata and thumbnail", "[store]") {
    const Folder folder;
    SaveSlots slots(folder / "saves");
    stele::World world(game_schema());
    world.restore(small_world()).value();
    const Metadata notes{{"place", "Caves"}, {"raw", "\0\xFF"s}};
    REQUIRE(slots.save("quick", world, notes, picture));

    stele::World later(game_schema());
    const stele::LoadedSlot loaded = *slots.load("quick", later);
    CHECK(later.snapshot().hash() == small_world().hash());
    CHECK(loaded.snapshot.metadata() == notes);
    CHECK((loaded.thumbnail == picture));
    CHECK(loaded.file == slots.path("quick"));
    CHECK(!loaded.damage);

    const stele::SlotInfo info = slots.list()->at(0);
    CHECK(info.name == "quick");
    CHECK(info.metadata == notes);
    CHECK((info.thumbnail == picture));
    CHECK(info.hash == small_world().hash());
    CHECK(info.entities == 3);
    CHECK(info.schema == small_world().schema());
    CHECK(info.bytes == fs::file_size(info.file));
    CHECK(info.modified.time_since_epoch().count() > 0);

    REQUIRE(slots.save("quick", loaded.snapshot));
    CHECK(slots.load("quick")->thumbnail.empty());
}

TEST_CASE("only a save makes the folder", "[store]") {
    const Folder folder;
    SaveSlots slots(folder / "my/saves/");
    CHECK(slots.list()->empty());
    CHECK(code_of(slots.load("a")) == ErrorCode::not_found);
    CHECK(code_of(slots.remove("a")) == ErrorCode::not_found);
    CHECK(folder.names().empty());
    REQUIRE(slots.save("a", at_turn(1)));
    CHECK(told(stele::load(folder / "my/saves/a.stele")) == "turn 1");
}

TEST_CASE("a removal takes all of a slot's files, and no others", "[store]") {
    const Folder folder;
    SaveSlots slots(folder / "");
    save_turns(slots, 1, 2, clock_schema(1));
    folder.write("a.stele", "damaged");
    save_turns(slots, 3, 5, clock_schema(2));
    REQUIRE(folder.names().size() == 5);
    REQUIRE(slots.save("ab", at_turn(1)));
    for (const char* name : {"a.png", "a.backup-01.stele", "a.stele.old", "A B.stele"}) {
        folder.write(name, "the player's");
    }
    REQUIRE(slots.remove("a"));
    CHECK(folder.names() ==
          Texts{"A B.stele", "a.backup-01.stele", "a.png", "a.stele.old", "ab.stele"});
    CHECK(names_in(slots) == Texts{"ab"});
    CHECK(code_of(slots.remove("a")) == ErrorCode::not_found);
}

TEST_CASE("a list shows a damaged slot by its backup, and one without any by its name", "[store]") {
    const Folder folder;
    SaveSlots slots(folder / "");
    REQUIRE(slots.save("a", at_turn(1).with_metadata({{"place", "Caves"}}), picture));
    REQUIRE(slots.save("a", at_turn(2)));
    folder.write("a.stele", "");
    folder.write("b.stele", "");
    const std::vector<stele::SlotInfo> found = *slots.list();
    REQUIRE(names_in(slots) == Texts{"a", "b"});
    CHECK(found[0].problem.value().code() == ErrorCode::damaged);
    CHECK(found[0].file == found[0].backups.at(0));
    CHECK(found[0].metadata.at("place") == "Caves");
    CHECK((found[0].thumbnail == picture));
    CHECK(found[1].problem.value().code() == ErrorCode::damaged);
    CHECK(found[1].file.empty());
}

TEST_CASE("a list reads only the header of each slot's own file", "[store]") {
    MemoryFiles files;
    SaveSlots slots("saves", {.files = {.file_system = &files}});
    stele::World world(game_schema());
    for (const char* slot : {"a", "a", "b"}) {
        for (int i = 0; i < 5000; ++i) world.spawn(Name{std::to_string(i * 7919 % 100'003)});
        REQUIRE(slots.save(slot, world));
    }
    std::size_t headers = 0;
    for (const char* slot : {"a", "b"}) {
        const std::string bytes = files.disk().at(slots.path(slot));
        const auto byte = [&](std::size_t at) -> std::size_t { return bytes[at] & 0xFF; };
        headers += 24 + byte(20) + 256 * byte(21);
        REQUIRE(bytes.size() > headers);
    }
    const std::size_t before = files.bytes_read();
    CHECK(slots.list()->at(1).entities == 15'000);
    CHECK(files.bytes_read() - before == headers);
}

TEST_CASE("any name is a slot of its own, in the folder, on any system", "[store]") {
    const std::string lengthy(5000, 'x');
    // clang-format off
    Texts names{
        "", ".", "..", "...", "../out", "../../out", "a/b", "a\\b", "..\\out", "C:\\out", "a:b",
        "a", "A", "a ", " a", "a.", "a\0"s, "a\0b"s, "\0"s, "a\n", "-rf", "~", "*?<>|\"",
        "a.stele", "a.backup-1", "a.damaged", ".stele-0000000000000000.tmp", "%", "%61", "+a", "%2e",
        "con", "CON", "con.txt", "nul", "prn", "aux", "com1", "lpt9", "COM\xC2\xB9", "conin$",
        "\xFF\xFE", "\xC0\xAF", "\xC3\xA9", "e\xCC\x81", "\xC3\x89",
        lengthy, lengthy + "a", lengthy + "A", lengthy + "\xFF", std::string(300, '/'),
        lengthy.substr(0, 119), lengthy.substr(0, 120), lengthy.substr(0, 121)};
    // clang-format on
    const Folder folder;
    names.push_back(folder / "absolute");
    std::ranges::sort(names);
    SaveSlots slots(folder / "in/saves");
    for (const std::uint32_t round : {100U, 0U}) {
        std::uint32_t turn = round;
        for (const std::string& name : names) REQUIRE(slots.save(name, at_turn(turn++)));
    }
    CHECK(names_in(slots) == names);
    CHECK(folder.names() == Texts{"in"});
    CHECK(std::distance(fs::directory_iterator(folder / "in"), {}) == 1);

    const std::set<std::string> devices{"con", "nul", "prn", "aux", "com1", "lpt9"};
    for (const fs::directory_entry& entry : fs::directory_iterator(folder / "in/saves")) {
        const std::string file = entry.path().filename();
        CAPTURE(file);
        CHECK(entry.is_regular_file());
        CHECK(file.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_-+%~.") == file.npos);
        CHECK(file.find_first_of(".-") != 0);
        CHECK(file.size() < 160);
        CHECK(!devices.contains(file.substr(0, file.find('.'))));
    }
    int turn = 0;
    for (const std::string& name : names) {
        CHECK(told(slots.load(name)) == "turn " + std::to_string(turn++));
        CHECK(slots.load(name)->snapshot.metadata().empty());
        CHECK(slots.remove(name));
    }
    CHECK(fs::is_empty(folder / "in/saves"));
}

TEST_CASE("a slot whose long name is lost can be removed by the name that is listed", "[store]") {
    const Folder folder;
    SaveSlots slots(folder / "");
    REQUIRE(slots.save(std::string(500, 'X'), at_turn(1)));
    folder.write(folder.names().at(0), "");
    REQUIRE(slots.remove(names_in(slots).at(0)));
    CHECK(folder.names().empty());
}

TEST_CASE("slots that were moved from say so", "[store]") {
    auto slots = std::make_unique<SaveSlots>("saves");
    const SaveSlots moved = std::move(*slots);
    CHECK(moved.path("a") == "saves/a.stele");
    CHECK_THAT(misuse([&] { (void)slots->list(); }), mentions("moved from"));
}

} // namespace test::slots
