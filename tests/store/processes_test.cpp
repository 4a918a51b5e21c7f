// Saves among other processes and other users, and at the end of a process.
#include "store/child.hpp"
#include "support/folder.hpp"
#include "support/saves.hpp"

namespace test::processes {

namespace fs = std::filesystem;
using stele::ErrorCode;
using stele::Result;
using stele::SaveSlots;

constexpr stele::FileOptions impatient{.lock_wait = {}};

/// The native one, which stops the process before each change to a name.
struct Stopping : stele::FileSystem {
    FileSystem& native = stele::native_file_system();
    bool only_renames = false;

    Result<void> rename(const Path& from, const Path& to) override {
        std::raise(SIGSTOP);
        return native.rename(from, to);
    }
    Result<void> remove(const Path& file) override {
        if (!only_renames) std::raise(SIGSTOP);
        return native.remove(file);
    }
    Result<std::unique_ptr<Input>> open(const Path& file) override { return native.open(file); }
    Result<std::unique_ptr<Output>> create(const Path& file, const Path& like) override {
        return native.create(file, like);
    }
    Result<std::vector<Entry>> list(const Path& folder) override { return native.list(folder); }
    Result<void> make_folder(const Path& folder) override { return native.make_folder(folder); }
    Result<void> flush_folder(const Path& folder) override { return native.flush_folder(folder); }
    Result<std::unique_ptr<Lock>> try_lock(const Path& name) override {
        return native.try_lock(name);
    }
};

bool save_and_stop(const Folder& folder, bool only_renames) {
    Stopping files;
    files.only_renames = only_renames;
    SaveSlots slots(folder / "", {.files = {.file_system = &files}});
    return static_cast<bool>(slots.save("a", at_turn(4)));
}

std::ptrdiff_t leftovers(const Folder& folder) {
    return std::ranges::count_if(folder.names(), is_leftover);
}

/// Permissions do not hold for the superuser, so it becomes nobody.
bool drop_privileges() { return geteuid() != 0 || setuid(65534) == 0; }

TEST_CASE("a slot is locked against a second process through save, rotation and clean-up",
          "[store]") {
    const Folder folder;
    SaveSlots slots(folder / "", {.files = impatient});
    save_turns(slots, 1, 3);
    Child other([&] { return save_and_stop(folder, false); });
    Texts at_each_stop;
    for (; other.stops(); other.resume()) {
        at_each_stop.push_back(told(stele::load(slots.path("a"))));
        CHECK(code_of(slots.save("a", at_turn(9))) == ErrorCode::busy);
        CHECK(code_of(slots.load("a")) == ErrorCode::busy);
        CHECK(code_of(slots.remove("a")) == ErrorCode::busy);
        CHECK_THAT(failure(stele::save(at_turn(9), slots.path("a"), impatient)),
                   mentions("a.stele: another process"));
        CHECK(!slots.list()->at(0).problem);
        CHECK(slots.save("b", at_turn(9)));
    }
    REQUIRE(other.succeeds());
    CHECK(at_each_stop.front() == "turn 3");
    CHECK(at_each_stop.back() == "turn 4");
    CHECK(told(slots.list()->at(0).backups) == Texts{"turn 3", "turn 2"});
}

TEST_CASE("a save clears the temporary file of a dead process, but not of a live one", "[store]") {
    const Folder folder;
    SaveSlots slots(folder / "");
    Child other([&] { return save_and_stop(folder, true); });
    REQUIRE(other.stops());
    REQUIRE(slots.save("b", at_turn(1)));
    CHECK(leftovers(folder) == 2);

    REQUIRE(other.kill());
    folder.write("notes.tmp", "the player's");
    REQUIRE(slots.save("b", at_turn(1)));
    CHECK(folder.names() == Texts{"b.stele", "notes.tmp"});
}

TEST_CASE("processes that save one slot at once wait for each other", "[store]") {
    const Folder folder;
    const auto play = [&](std::uint32_t first) {
        SaveSlots slots(folder / "new/deep", {.files = {.lock_wait = std::chrono::minutes(5)}});
        save_turns(slots, first, first + 29);
        return !slots.load("a")->damage;
    };
    Child one([&] { return play(100); });
    Child two([&] { return play(200); });
    CHECK(one.succeeds());
    CHECK(two.succeeds());
    CHECK_THAT(told(SaveSlots(folder / "new/deep").load("a")),
               mentions("turn 129") || mentions("turn 229"));
    // Each keeps the saves of the other that it meets, and leaves nothing else behind.
    const stele::SlotInfo slot = SaveSlots(folder / "new/deep").list()->at(0);
    CHECK(slot.backups.size() == 2);
    CHECK(std::distance(fs::directory_iterator(folder / "new/deep"), {}) ==
          3 + std::ssize(slot.kept));
}

TEST_CASE("a read-only folder can be listed and loaded, and refuses the rest", "[store]") {
    const Folder folder;
    SaveSlots slots(folder / "");
    save_turns(slots, 1, 2);
    const Texts before = folder.names();
    REQUIRE(folder.run("chmod a+x .. && chmod -R a=rX .").status == 0);
    CHECK(Child([&] {
              return drop_privileges() && told(slots.load("a")) == "turn 2" &&
                     slots.list()->size() == 1 &&
                     code_of(slots.save("a", at_turn(3))) == ErrorCode::io &&
                     code_of(slots.save("b", at_turn(3))) == ErrorCode::io &&
                     code_of(slots.remove("a")) == ErrorCode::io;
          }).succeeds());
    fs::permissions(folder / "", fs::perms::owner_all);
    CHECK(folder.names() == before);
}

TEST_CASE("another user's lock holds while its process lives, and no longer", "[store]") {
    const Folder folder;
    SaveSlots slots(folder / "", {.files = impatient});
    Child other([&] { return save_and_stop(folder, true); });
    REQUIRE(other.stops());
    REQUIRE(folder.run("chmod a+x .. && chmod a=rwx . && chmod a=r .stele-*").status == 0);
    CHECK(Child([&] {
              return drop_privileges() && code_of(slots.remove("a")) == ErrorCode::busy;
          }).succeeds());
    REQUIRE(other.kill());
    CHECK(Child([&] { return drop_privileges() && slots.save("a", at_turn(1)); }).succeeds());
    CHECK(folder.names() == Texts{"a.stele"});
}

TEST_CASE("a failure in the background that nothing asked for is printed", "[store]") {
    const Folder folder;
    fs::create_directory(folder / "a.stele");
    const std::string asked = GENERATE("", "wait", "finish");
    CHECK(Child([&] {
              if (std::freopen((folder / "err").c_str(), "w", stderr) == nullptr) return false;
              {
                  SaveSlots slots(folder / "");
                  const stele::Pending<void> saving = slots.save_in_background("a", at_turn(1));
                  if (asked == "wait" && saving.wait()) return false;
                  if (asked == "finish" && slots.finish()) return false;
              }
              return std::fflush(stderr) == 0;
          }).succeeds());
    CHECK((folder.read("err").find("a.stele: cannot replace it") != std::string::npos) ==
          asked.empty());
}

#ifndef STELE_NO_SQLITE
TEST_CASE("a journal's failure that no call returned is printed", "[store]") {
    const Folder folder;
    const bool asked = GENERATE(false, true);
    stele::World crowded{stele::Schema()};
    crowded.spawn();
    const stele::Snapshot within_limit = crowded.snapshot();
    crowded.spawn();
    CHECK(Child([&] {
              bool told = false;
              if (std::freopen((folder / "err").c_str(), "w", stderr) == nullptr) return false;
              {
                  stele::JournalOptions options;
                  options.limits.max_entities = 1;
                  auto journal = stele::Journal::open(folder / "run.journal", options).value();
                  journal.record(within_limit).value();
                  // The journal's thread may fail before this returns.
                  told = !journal.record(crowded.snapshot());
                  if (asked) told = !journal.flush();
              }
              if (std::fflush(stderr) != 0) return false;
              return (folder.read("err").find("max_entities") == std::string::npos) == told;
          }).succeeds());
}
#endif

/// Made before anything of the library's, and so destroyed after it.
struct LastWords {
    std::function<bool()> say;
    ~LastWords() {
        if (say) _exit(say() ? 0 : 1);
    }
} last_words;

TEST_CASE("slots still save while the program's globals are destroyed", "[store]") {
    const Folder folder;
    SaveSlots slots(folder / "");
    save_turns(slots, 1, 1);
    std::fflush(nullptr);
    Child game([&]() -> bool {
        last_words.say = [&] { return static_cast<bool>(slots.save("a", at_turn(2))); };
        std::exit(1);
    });
    CHECK(game.succeeds());
    CHECK(told(slots.load("a")) == "turn 2");
}

} // namespace test::processes
