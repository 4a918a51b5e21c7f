// What each operating system's file system has to do alike. It needs no shell and no `fork`.
#include "support/folder.hpp"
#include "support/saves.hpp"

#include <atomic>
#include <thread>

namespace test::platform {

namespace fs = std::filesystem;
using stele::ErrorCode;
using stele::Journal;

TEST_CASE("saves, slots, journals and exports can have any name", "[platform]") {
    const Folder folder;
    const fs::path name = u8"J\u00FCrgen \u30BB\u30FC\u30D6 \U0001F3AE 100% #1";
    CHECK((stele::utf8_path(
               "J\xC3\xBCrgen \xE3\x82\xBB\xE3\x83\xBC\xE3\x83\x96 \xF0\x9F\x8E\xAE 100% #1") ==
           name));
    const fs::path place = folder / "" / name;
    stele::SaveSlots slots(place / name);
    save_turns(slots, 1, 3);
    CHECK(told(slots.load("a")) == "turn 3");
    CHECK(told(slots.list()->at(0).backups) == Texts{"turn 2", "turn 1"});

    const fs::path file = place / fs::path(name).concat(".stele");
    for (const std::uint32_t turn : {4U, 5U}) REQUIRE(stele::save(at_turn(turn), file));
    CHECK(told(stele::load(file)) == "turn 5");

    const fs::path recording = fs::path(file).replace_extension(".journal");
    Journal journal = *Journal::open(recording);
    REQUIRE(record_now(journal, at_turn(6)));
    const fs::path copy = fs::path(file).replace_extension(".copy");
    REQUIRE(journal.copy({0, 1}, copy));
    for (int time = 0; time < 2; ++time) {
        REQUIRE(stele::export_journal(journal, fs::path(file).replace_extension(".db")));
    }
    REQUIRE(journal.close());
    CHECK(told(Journal::open(copy, {.read_only = true})->at(0)) == "turn 6");
    CHECK(stele::native_file_system().list(place)->size() == 4);
    CHECK_THAT(failure(stele::load(place / "gone")), mentions("J\xC3\xBCrgen \xE3\x82\xBB"));
}

TEST_CASE("slots work under a path of more than 260 characters", "[platform]") {
    const Folder folder;
    const std::string long_name(100, 'x');
    stele::SaveSlots slots(folder / long_name / long_name / long_name);
    save_turns(slots, 1, 2);
    CHECK(told(slots.load("a")) == "turn 2");
    CHECK(slots.remove("a"));
    CHECK(slots.list()->empty());
}

TEST_CASE("a search by name gives each file that matches once, and no other", "[platform]") {
    const Folder folder;
    for (const char* name : {"a", "a.stele", "ab.stele", "a b", ".lock-1", "b.stele"}) {
        folder.write(name, "");
    }
    const auto found = [&](const Texts& patterns) {
        const auto entries = *stele::native_file_system().list_matching(folder / "", patterns);
        Texts names;
        for (const auto& entry : entries) names.push_back(entry.name);
        std::ranges::sort(names);
        return names;
    };
    CHECK(found({"a.*", ".lock-*", "a.stele"}) == Texts{".lock-1", "a.stele"});
    CHECK(found({"a", "a b"}) == Texts{"a", "a b"});
    CHECK(found({"A.*", "?.stele", "con.*", "..", "c/d", std::string(300, 'a')}).empty());
}

TEST_CASE("a list has each file's size and time", "[platform]") {
    const Folder folder;
    const auto before = std::chrono::system_clock::now();
    folder.write("three", "abc");
    fs::create_directory(folder / "folder");
    const auto entries = *stele::native_file_system().list(folder / "");
    REQUIRE(entries.size() == 1);
    CHECK(entries[0].name == "three");
    CHECK(entries[0].size == 3);
    CHECK((std::chrono::abs(entries[0].modified - before) < std::chrono::hours(1)));
    CHECK(code_of(stele::native_file_system().list(folder / "none")) == ErrorCode::not_found);
}

TEST_CASE("failures have the same codes everywhere", "[platform]") {
    const Folder folder;
    fs::create_directory(folder / "folder");
    CHECK(code_of(stele::load(folder / "none")) == ErrorCode::not_found);
    CHECK(code_of(stele::load(folder / "no/such")) == ErrorCode::not_found);
    CHECK(code_of(stele::load(folder / "folder")) == ErrorCode::io);
    CHECK(code_of(stele::save(at_turn(1), folder / "folder")) == ErrorCode::io);
    CHECK(code_of(stele::save(at_turn(1), folder / "no/such")) == ErrorCode::io);
    CHECK(code_of(Journal::open(folder / "none", {.read_only = true})) == ErrorCode::not_found);
    CHECK(code_of(stele::SaveSlots(folder / "none").load("a")) == ErrorCode::not_found);
    CHECK(folder.names() == Texts{"folder"});
}

TEST_CASE("one read or write asks the system for at most 16 MiB", "[platform]") {
    const Folder folder;
    stele::FileSystem& files = stele::native_file_system();
    constexpr std::size_t most = std::size_t{1} << 24;
    std::vector<std::byte> bytes(most + 5);
    const auto output = *files.create(folder / "long", {});
    CHECK(*output->write(bytes) == most);
    CHECK(*output->write(std::span(bytes).subspan(most)) == 5);
    REQUIRE(output->close());
    const auto input = *files.open(folder / "long");
    CHECK(*input->read(bytes) == most);
    CHECK(*input->read(bytes) == 5);
}

TEST_CASE("a lock has one holder, and leaves nothing", "[platform]") {
    const Folder folder;
    stele::FileSystem& files = stele::native_file_system();
    for (int time = 0; time < 2; ++time) {
        const auto held = files.try_lock(folder / "lock");
        REQUIRE(held);
        CHECK(code_of(files.try_lock(folder / "lock")) == ErrorCode::busy);
    }
    CHECK(folder.names().empty());

    const Journal journal = *Journal::open(folder / "run");
    CHECK(code_of(Journal::open(folder / "run")) == ErrorCode::busy);
    if (fs::exists(folder / "RUN")) {
        CHECK(code_of(Journal::open(folder / "RUN")) == ErrorCode::busy);
    }
}

TEST_CASE("a save waits out a reader, or goes past it", "[platform]") {
    const Folder folder;
    REQUIRE(stele::save(at_turn(1), folder / "slot"));
    const std::string old_bytes = folder.read("slot");
    std::string read(old_bytes.size(), '\0');
    std::thread reader([&, file = *stele::native_file_system().open(folder / "slot")]() mutable {
        std::this_thread::sleep_for(std::chrono::milliseconds(20));
        (void)file->read(std::as_writable_bytes(std::span(read)));
        file.reset();
    });
    const stele::Result<void> saved = stele::save(at_turn(2), folder / "slot");
    reader.join();
    CHECK(saved);
    CHECK((read == old_bytes));
    CHECK(told(stele::load(folder / "slot")) == "turn 2");
}

TEST_CASE("while two threads save one file, a third only ever finds a whole world", "[platform]") {
    const Folder folder;
    REQUIRE(stele::save(at_turn(0), folder / "slot"));
    std::atomic<int> saving = 2;
    std::atomic<int> failures = 0;
    const auto save = [&](std::uint32_t turn) {
        for (int i = 0; i < 30; ++i) {
            failures += stele::save(at_turn(turn), folder / "slot") ? 0 : 1;
        }
        --saving;
    };
    std::thread one(save, 1);
    std::thread other(save, 2);
    std::set<std::string> seen{"turn 0", "turn 1", "turn 2"};
    while (saving != 0) {
        seen.insert(told(stele::load(folder / "slot")));
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    one.join();
    other.join();
    CHECK(failures == 0);
    CHECK(seen == std::set<std::string>{"turn 0", "turn 1", "turn 2"});
    CHECK(folder.names() == Texts{"slot"});
}

} // namespace test::platform
