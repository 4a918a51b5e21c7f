// Slots in a folder that sync clients, players and other machines also write.
#include "support/folder.hpp"
#include "support/memory_files.hpp"
#include "support/saves.hpp"

#include <random>

namespace test::synced {

namespace fs = std::filesystem;
using stele::ErrorCode;
using stele::SaveSlots;
using stele::SlotInfo;
using SystemClock = std::chrono::system_clock;

struct Machine : Folder {
    SaveSlots slots{*this / ""};

    /// All files, with new file times.
    void copy_to(const Machine& other) const {
        for (const std::string& name : names()) other.write(name, read(name));
    }
    [[nodiscard]] SlotInfo info() const { return slots.list()->at(0); }
    [[nodiscard]] Texts backups() const { return told(info().backups); }
    /// Each listed name, and what it loads.
    Texts menu() {
        Texts lines;
        for (const SlotInfo& slot : slots.list().value()) {
            lines.push_back(slot.name + ": " + told(slots.load(slot.name)));
        }
        return lines;
    }
    /// As a slot of stele 1.0 has it.
    void write_unstamped(const std::string& name, std::uint32_t turn) const {
        stele::save(at_turn(turn), *this / name).value();
    }
};

TEST_CASE("backups go by the slot's history after two folders are copied together", "[store]") {
    Machine desktop;
    Machine laptop;
    if (GENERATE(false, true)) {
        save_turns(desktop.slots, 1, 9);
    } else {
        desktop.write_unstamped("a.backup-7.stele", 7);
        desktop.write_unstamped("a.backup-8.stele", 8);
        desktop.write_unstamped("a.stele", 9);
    }
    laptop.write("a.stele", desktop.read("a.stele"));
    save_turns(laptop.slots, 10, 11);
    laptop.copy_to(desktop);
    CHECK(desktop.backups() == Texts{"turn 10", "turn 9", "turn 8", "turn 7"});
    desktop.write("a.stele", "damaged");
    CHECK(told(desktop.slots.load("a")) == "turn 10 from a backup");
    save_turns(desktop.slots, 12, 13);
    CHECK(desktop.backups() == Texts{"turn 12", "turn 10"});
}

TEST_CASE("machines that take turns at a slot never give two backups one name", "[store]") {
    std::mt19937 random(17);
    std::array<Machine, 3> machines;
    std::map<std::string, std::string> backups;
    std::size_t at = 0;
    for (std::uint32_t turn = 1; turn <= 30; ++turn) {
        const std::size_t next = random() % machines.size();
        if (turn > 1) machines[next].write("a.stele", machines[at].read("a.stele"));
        at = next;
        save_turns(machines[at].slots, turn, turn);
        for (const fs::path& file : machines[at].info().backups) {
            const std::string world = told(stele::load(file));
            REQUIRE(backups.emplace(file.filename(), world).first->second == world);
        }
    }
    const Machine all;
    for (const Machine& machine : machines) machine.copy_to(all);
    CHECK(all.backups().at(0) == "turn 29");
}

TEST_CASE("of two lines of play, the later comes first however few saves it has", "[store]") {
    Machine desktop;
    Machine laptop;
    save_turns(desktop.slots, 1, 1);
    desktop.copy_to(laptop);
    save_turns(desktop.slots, 2, 8);
    save_turns(laptop.slots, 21, 22);
    laptop.copy_to(desktop);
    CHECK(desktop.backups() == Texts{"turn 21", "turn 7", "turn 6", "turn 1"});
}

TEST_CASE_METHOD(Machine, "later progress is kept when an older save is copied over the slot",
                 "[store]") {
    save_turns(slots, 1, 1);
    const std::string stale = read("a.stele");
    save_turns(slots, 2, 5);
    write("a.stele", stale);
    CHECK(told(slots.load("a")) == "turn 1");
    save_turns(slots, 11, 11);
    CHECK(backups() == Texts{"turn 4", "turn 1"});
    save_turns(slots, 12, 15);
    CHECK(backups() == Texts{"turn 14", "turn 13"});
    CHECK(told(info().kept) == Texts{"turn 4"});
}

TEST_CASE_METHOD(Machine, "a clock that goes back does not reorder a slot", "[store]") {
    const std::string year_2100 = "4102444800000000";
    REQUIRE(stele::save(
        at_turn(1).with_metadata(
            {{"stele.time", year_2100}, {"stele.order", year_2100}, {"stele.number", "1"}}),
        slots.path("a")));
    CHECK(SystemClock::to_time_t(info().modified) == 4'102'444'800);
    save_turns(slots, 2, 3);
    CHECK(backups() == Texts{"turn 2", "turn 1"});
    CHECK(SystemClock::to_time_t(info().modified) < 4'102'444'800);
    write("a.stele", "damaged");
    save_turns(slots, 4, 6);
    CHECK(backups() == Texts{"turn 5", "turn 4"});
}

TEST_CASE_METHOD(Machine, "a stamp that is not numbers counts as none", "[store]") {
    const std::string bad = GENERATE("", "-1", "12x", "18446744073709551615");
    REQUIRE(stele::save(at_turn(1).with_metadata(
                            {{"stele.time", bad}, {"stele.order", bad}, {"stele.number", bad}}),
                        slots.path("a")));
    CHECK(info().metadata.empty());
    save_turns(slots, 2, 3);
    CHECK(backups() == Texts{"turn 2", "turn 1"});
}

TEST_CASE_METHOD(Machine, "a save's time is in the file, and its backup's too", "[store]") {
    const auto before = std::chrono::floor<std::chrono::seconds>(SystemClock::now());
    save_turns(slots, 1, 1);
    const SystemClock::time_point saved = info().modified;
    CHECK((before <= saved && saved <= SystemClock::now()));
    fs::last_write_time(slots.path("a"),
                        fs::last_write_time(slots.path("a")) - std::chrono::hours(99));
    CHECK((info().modified == saved));
    save_turns(slots, 2, 2);
    CHECK((slots.peek_file(info().backups.at(0))->modified == saved));
}

TEST_CASE_METHOD(Machine, "files without stamps rotate by their numbers, and keep their times",
                 "[store]") {
    write_unstamped("a.backup-10.stele", 2);
    write_unstamped("a.backup-9.stele", 1);
    write_unstamped("a.stele", 3);
    CHECK(backups() == Texts{"turn 2", "turn 1"});
    const auto saved = std::chrono::floor<std::chrono::microseconds>(info().modified);
    save_turns(slots, 4, 4);
    CHECK(backups() == Texts{"turn 3", "turn 2"});
    CHECK((slots.peek_file(*this / "a.backup-11.stele")->modified == saved));

    write_unstamped("a.stele", 5);
    save_turns(slots, 6, 6);
    CHECK(backups() == Texts{"turn 5", "turn 3"});
}

TEST_CASE_METHOD(Machine, "every save in the folder is listed under a name that loads", "[store]") {
    save_turns(slots, 1, 1);
    REQUIRE(slots.save("Boss", at_turn(2)));
    REQUIRE(slots.save("a.stele.bak", at_turn(3)));
    std::uint32_t turn = 10;
    for (const char* name :
         {"a (Ann's conflicted copy).stele", "Boss.stele", "a.stele.bak", "x y", "x y.stele",
          "b.kept-0000000000000001.stele", "level.json", "\xC3\xA9.STELE"}) {
        write_unstamped(name, ++turn);
    }
    write("my notes.stele", "the player's");
    write("settings.json", "{}");
    write(".sync.a.stele.tmp", read("a.stele"));
    const stele::Journal recording = *stele::Journal::open(*this / "run");
    CHECK(menu() == Texts{"./a.stele.bak: turn 13", "Boss: turn 2", "Boss.stele: turn 12",
                          "a: turn 1", "a (Ann's conflicted copy): turn 11", "a.stele.bak: turn 3",
                          "b.kept-0000000000000001: turn 16", "level.json: turn 17", "x y: turn 14",
                          "x y.stele: turn 15", "\xC3\xA9.STELE: turn 18"});

    std::size_t left = slots.list()->size();
    for (const SlotInfo& slot : slots.list().value()) {
        REQUIRE(slots.remove(slot.name));
        REQUIRE(slots.list()->size() == --left);
    }
    for (const char* name : {"settings.json", "my notes.stele", "run"}) {
        CHECK(code_of(slots.load(name)) == ErrorCode::not_found);
        CHECK(code_of(slots.remove(name)) == ErrorCode::not_found);
        CHECK(code_of(slots.remove_file(*this / name)).has_value());
        CHECK(fs::exists(*this / name));
    }
}

TEST_CASE_METHOD(Machine, "a save under the name of a renamed file leaves that file", "[store]") {
    const std::vector<std::byte> picture{std::byte{7}};
    REQUIRE(slots.save("a", at_turn(1).with_metadata({{"place", "Caves"}}), picture));
    fs::rename(slots.path("a"), *this / "My Save.stele");
    CHECK(info().metadata == stele::Metadata{{"place", "Caves"}});
    CHECK((slots.load("My Save")->thumbnail == picture));
    REQUIRE(slots.save("My Save", at_turn(2)));
    CHECK(menu() == Texts{"My Save: turn 2", "My Save.stele: turn 1"});
}

TEST_CASE_METHOD(Machine, "a game can load or remove one backup or kept file", "[store]") {
    save_turns(slots, 1, 1, clock_schema(1));
    REQUIRE(slots.save("a", at_turn(2, clock_schema(2)).with_metadata({{"place", "Caves"}})));
    save_turns(slots, 3, 4, clock_schema(2));
    const SlotInfo slot = info();
    const SlotInfo older = *slots.peek_file(slot.backups.at(1));
    CHECK(older.name == "a");
    CHECK(older.metadata == stele::Metadata{{"place", "Caves"}});
    CHECK(slots.load_file(older.file)->snapshot.metadata() == older.metadata);
    stele::World world(clock_schema(2));
    CHECK(told(slots.load_file(slot.kept.at(0), world)) == "turn 1");
    CHECK(world.resource<Clock>().turn == 1);

    REQUIRE(slots.remove_file(slot.kept.at(0)));
    REQUIRE(slots.remove_file(slot.backups.at(0)));
    CHECK(code_of(slots.load_file(slot.backups.at(0))) == ErrorCode::not_found);
    CHECK_THAT(failure(slots.remove_file(slot.file)), mentions("a slot's own file"));
    Machine other;
    copy_to(other);
    CHECK(code_of(slots.remove_file(other.info().backups.at(0))) == ErrorCode::not_found);
    CHECK(names() == Texts{"a.backup-2.stele", "a.stele"});
    CHECK(other.names() == names());
}

TEST_CASE_METHOD(Machine, "a slot's file that is a symbolic link is written through", "[store]") {
    const Folder cloud;
    const bool exists = GENERATE(false, true);
    if (exists) REQUIRE(stele::save(at_turn(0), cloud / "synced"));
    fs::create_symlink(cloud / "synced", slots.path("a"));
    save_turns(slots, 1, 2);
    CHECK(fs::is_symlink(slots.path("a")));
    CHECK(told(stele::load(cloud / "synced")) == "turn 2");
    CHECK(backups() == (exists ? Texts{"turn 1", "turn 0"} : Texts{"turn 1"}));
    cloud.write("synced", "damaged");
    CHECK(told(slots.load("a")) == "turn 1 from a backup");
    REQUIRE(slots.remove("a"));
    CHECK(names().empty());
    CHECK(cloud.names() == Texts{"synced"});
}

TEST_CASE_METHOD(Machine, "a save does not go through a link into a backup", "[store]") {
    save_turns(slots, 1, 2);
    fs::remove(slots.path("a"));
    fs::create_symlink("a.backup-1.stele", slots.path("a"));
    CHECK_THAT(failure(slots.save("a", at_turn(3))), mentions("a link to a backup"));
    CHECK(backups() == Texts{"turn 1"});
}

TEST_CASE_METHOD(Machine, "later progress is kept when a file without a stamp is put over the slot",
                 "[store]") {
    if (GENERATE(false, true)) {
        save_turns(slots, 100, 102);
    } else {
        write_unstamped("a.backup-1.stele", 100);
        write_unstamped("a.backup-2.stele", 101);
    }
    write_unstamped("a.stele", 1);
    fs::last_write_time(slots.path("a"),
                        fs::last_write_time(slots.path("a")) - std::chrono::hours(99));
    slots = SaveSlots(*this / "");
    save_turns(slots, 2, 5);
    CHECK(told(info().kept) == Texts{"turn 101"});
}

TEST_CASE("progress that arrives while the game runs is kept", "[store]") {
    Machine desktop;
    Machine laptop;
    const int before = GENERATE(0, 1, 2, 3);
    CAPTURE(before);
    if (before == 0) {
        REQUIRE(told(desktop.slots.load("a")) == "nothing");
    } else {
        save_turns(desktop.slots, 1, 1);
        desktop.copy_to(laptop);
    }
    if (before == 2) {
        desktop.slots = SaveSlots(desktop / "");
        REQUIRE(desktop.slots.load("a"));
    }
    save_turns(laptop.slots, 100, 101);
    // The laptop was offline, so its save is the earlier by the clocks.
    if (before == 3) save_turns(desktop.slots, 2, 2);
    desktop.write("a.stele", laptop.read("a.stele"));
    save_turns(desktop.slots, 3, 6);
    CHECK(told(desktop.info().kept) == Texts{"turn 101"});
}

TEST_CASE("progress that the game has loaded rotates as its own does", "[store]") {
    Machine desktop;
    Machine laptop;
    save_turns(desktop.slots, 1, 1);
    save_turns(laptop.slots, 100, 101);
    laptop.copy_to(desktop);
    REQUIRE((GENERATE(false, true) ? desktop.slots.load("a")
                                   : desktop.slots.load_file(desktop.slots.path("a"))));
    save_turns(desktop.slots, 102, 105);
    CHECK(desktop.info().kept.empty());
}

TEST_CASE_METHOD(Machine, "a save is listed even if it is named as another kind of file",
                 "[store]") {
    std::uint32_t turn = 0;
    for (const char* name : {"best", "best-journal", "my-shm", "my-wal", "x.damaged.stele"}) {
        write_unstamped(name, ++turn);
    }
    write("y.damaged.stele", read("best") + "x");
    CHECK(menu() == Texts{"best: turn 1", "best-journal: turn 2", "my-shm: turn 3",
                          "my-wal: turn 4", "x.damaged: turn 5"});
    CHECK(code_of(slots.remove("x")) == ErrorCode::not_found);
    write("x.stele", "damaged");
    REQUIRE(slots.save("x", at_turn(6)));
    CHECK(told(slots.list()->back().kept) == Texts{"turn 5"});
}

TEST_CASE_METHOD(Machine, "a conflicted copy is listed under its slot's name", "[store]") {
    REQUIRE(slots.save("Quick Save", at_turn(1)));
    write_unstamped("+quick%20+save (Bob's conflicted copy).stele", 2);
    write_unstamped("+quick%20+save 2.stele", 3);
    write_unstamped("Quick Save 2.stele", 4);
    CHECK(menu() == Texts{"+quick%20+save 2: turn 3", "Quick Save: turn 1",
                          "Quick Save (Bob's conflicted copy): turn 2", "Quick Save 2: turn 4"});
    const SlotInfo copy = slots.list()->at(2);
    CHECK(slots.peek_file(copy.file)->name == copy.name);
    REQUIRE(slots.remove(copy.name));
    CHECK(!fs::exists(copy.file));
}

TEST_CASE_METHOD(Machine, "a listed file can be given by any path to it", "[store]") {
    save_turns(slots, 1, 3);
    SaveSlots relative(fs::relative(*this / ""));
    const fs::path file = fs::absolute(relative.list()->at(0).backups.at(0));
    CHECK(relative.peek_file(file)->name == "a");
    CHECK(told(relative.load_file(file)) == "turn 2");
    CHECK(told(slots.load_file(fs::relative(file))) == "turn 2");
    REQUIRE(relative.remove_file(file));
    CHECK(backups() == Texts{"turn 1"});
}

TEST_CASE("a menu reads little of other files, and lists the folder once", "[store]") {
    struct Files : MemoryFiles {
        using MemoryFiles::MemoryFiles;
        Result<Entry> examine(const Path& file) override {
            const auto opened = open(file);
            if (!opened) return opened.error();
            return Entry{file.filename().string(), (*opened)->size()};
        }
    };
    Files files(Disk{{"saves/log.json", R"({"text": ")" + std::string(2'000'000, 'x') + "\"}"}});
    SaveSlots slots("saves", {.files = {.file_system = &files}});
    save_turns(slots, 1, 1, clock_schema(1));
    save_turns(slots, 2, 4, clock_schema(2));
    int lists = 0;
    files.before = [&](std::string_view operation, const fs::path&) {
        lists += operation == "list" ? 1 : 0;
    };
    const std::vector<SlotInfo> listed = slots.list().value();
    REQUIRE(listed.size() == 1);
    CHECK(slots.peek_file(listed[0].backups.at(1))->name == "a");
    CHECK(slots.peek_file(listed[0].kept.at(0))->name == "a");
    CHECK(lists == 1);
    CHECK(files.bytes_read() < 200'000);
}

} // namespace test::synced
