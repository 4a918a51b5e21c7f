// Slots in the background, and from several threads.
#include "support/folder.hpp"
#include "support/memory_files.hpp"
#include "support/saves.hpp"

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>

namespace test::background {

struct Portrait {
    int id = 0;
};
std::set<std::thread::id> capturing_threads;

} // namespace test::background

template <> struct stele::Adapter<test::background::Portrait> {
    static int save(const test::background::Portrait& portrait, Context) {
        test::background::capturing_threads.insert(std::this_thread::get_id());
        return portrait.id;
    }
    static Result<test::background::Portrait> load(const int& id, Context) {
        return test::background::Portrait{id};
    }
};

namespace test::background {

using stele::ErrorCode;
using stele::SaveSlots;

/// Not std::latch, which in libstdc++ 12 can miss its wake-up where there is no futex (Windows).
class Signal {
  public:
    void raise() {
        const std::scoped_lock lock(mutex_);
        raised_ = true;
        changed_.notify_all();
    }
    void wait() {
        std::unique_lock lock(mutex_);
        changed_.wait(lock, [&] { return raised_; });
    }

  private:
    std::mutex mutex_;
    std::condition_variable changed_;
    bool raised_ = false;
};

/// Slots whose next file operation can be held at a gate.
struct Gated {
    MemoryFiles files;
    std::atomic<bool> armed = false;
    Signal arrived;
    Signal opened;
    std::function<void(std::string_view)> watch = [](std::string_view) {};
    SaveSlots slots{"saves", {.backups = 9, .files = {.file_system = &files}}};

    Gated() {
        files.before = [this](std::string_view operation, const std::filesystem::path&) {
            watch(operation);
            if (!armed.exchange(false)) return;
            arrived.raise();
            opened.wait();
        };
    }
    ~Gated() { open(); }

    /// Returns once the save has started, and cannot go on.
    stele::Pending<void> hold_a_save(std::string_view slot, std::uint32_t turn) {
        armed = true;
        stele::Pending<void> pending = slots.save_in_background(slot, at_turn(turn));
        arrived.wait();
        return pending;
    }
    void open() { opened.raise(); }
    Texts backups() { return told(slots.list()->at(0).backups, {.file_system = &files}); }
};

TEST_CASE_METHOD(Gated, "only the capture of a background save is on the game's thread",
                 "[threads]") {
    std::set<std::thread::id> file_threads;
    watch = [&](std::string_view) { file_threads.insert(std::this_thread::get_id()); };
    stele::World world(clock_schema().component<Portrait>("Portrait"));
    world.spawn(Portrait{7});
    world.edit_resource<Clock>().turn = 2;
    std::vector<std::byte> thumbnail{std::byte{1}};
    std::string name = "a";

    hold_a_save("other", 1);
    const auto pending = slots.save_in_background(name, world, {{"place", "Caves"}}, thumbnail);
    world.edit_resource<Clock>().turn = 3;
    world = stele::World(clock_schema());
    thumbnail[0] = std::byte{2};
    name = "b";
    CHECK(!pending.done());
    open();
    CHECK(pending.wait());
    CHECK(pending.done());
    CHECK((capturing_threads == std::set{std::this_thread::get_id()}));
    CHECK(!file_threads.contains(std::this_thread::get_id()));

    const stele::LoadedSlot loaded = *slots.load("a");
    CHECK(told(loaded) == "turn 2");
    CHECK(loaded.snapshot.metadata().at("place") == "Caves");
    CHECK((loaded.thumbnail == std::vector{std::byte{1}}));
}

TEST_CASE_METHOD(Gated, "saves, loads and removals of a slot take effect in order", "[threads]") {
    hold_a_save("a", 1);
    slots.save_in_background("a", at_turn(2));
    const auto second = slots.load_in_background("a");
    slots.save_in_background("a", at_turn(3));
    const auto removed = slots.remove_in_background("a");
    const auto gone = slots.load_in_background("a");
    slots.save_in_background("a", at_turn(4));
    slots.remove_in_background("a");
    slots.save_in_background("a", at_turn(5));
    open();
    CHECK(told(slots.load("a")) == "turn 5");
    CHECK(told(second.wait()) == "turn 2");
    CHECK(removed.wait());
    CHECK(told(gone.wait()) == "nothing");
    CHECK(backups().empty());
    CHECK(slots.finish());
}

TEST_CASE_METHOD(Gated, "a save on the caller's thread comes after those that wait", "[threads]") {
    hold_a_save("a", 1);
    slots.save_in_background("a", at_turn(2));
    std::thread opener([this] { open(); });
    CHECK(slots.save("a", at_turn(3)));
    opener.join();
    CHECK(backups() == Texts{"turn 2", "turn 1"});
}

TEST_CASE_METHOD(Gated, "the background waits for a save on a caller's thread", "[threads]") {
    armed = true;
    std::thread caller([this] { slots.save("a", at_turn(1)).value(); });
    arrived.wait();
    const auto pending = slots.save_in_background("a", at_turn(2));
    CHECK(slots.save_in_background("b", at_turn(9)).wait());
    CHECK(!pending.done());
    open();
    caller.join();
    CHECK(pending.wait());
    CHECK(backups() == Texts{"turn 1"});
}

TEST_CASE_METHOD(Gated, "waiting saves of a slot collapse into the newest", "[threads]") {
    hold_a_save("a", 1);
    const auto replaced = slots.save_in_background("a", at_turn(2));
    for (std::uint32_t turn = 3; turn <= 6; ++turn) {
        slots.save_in_background("a", at_turn(turn));
        slots.save_in_background("b", at_turn(turn + 10));
    }
    CHECK(!replaced.done());
    open();
    CHECK(replaced.wait());
    CHECK(told(stele::load(slots.path("a"), {.file_system = &files})) == "turn 6");
    CHECK(told(slots.load("b")) == "turn 16");
    CHECK(backups() == Texts{"turn 1"});
    CHECK(files.disk().size() == 3);
}

TEST_CASE_METHOD(Gated, "a save in progress holds up neither a list nor another slot",
                 "[threads]") {
    const auto pending = hold_a_save("a", 1);
    CHECK(slots.save("b", at_turn(2)));
    CHECK(told(slots.load("b")) == "turn 2");
    CHECK(slots.list()->size() == 1);
    CHECK(!pending.done());
}

TEST_CASE_METHOD(Gated, "each request gets its error, and finish the first, once", "[threads]") {
    hold_a_save("other", 1);
    const auto load = slots.load_in_background("c");
    const auto replaced = slots.save_in_background("a", at_turn(1));
    const auto save = slots.save_in_background("a", at_turn(2).with_metadata({{"\xFF", ""}}));
    const auto removal = slots.remove_in_background("b");
    const auto good = slots.save_in_background("d", at_turn(3));
    open();
    CHECK_THAT(failure(slots.finish()), mentions("a.stele: the metadata key"));
    CHECK(good.done());
    CHECK(good.wait());
    CHECK(code_of(load.wait()) == ErrorCode::not_found);
    CHECK(code_of(replaced.wait()) == ErrorCode::invalid);
    CHECK(code_of(save.wait()) == ErrorCode::invalid);
    CHECK(code_of(removal.wait()) == ErrorCode::not_found);
    CHECK(slots.finish());

    files.fail_at(files.operations(), Fault::full_disk);
    CHECK(code_of(slots.save_in_background("d", at_turn(4)).wait()) == ErrorCode::io);
    CHECK(code_of(slots.finish()) == ErrorCode::io);
    CHECK(told(slots.load("d")) == "turn 3");
}

TEST_CASE_METHOD(Gated,
                 "what a file system throws is an error in the background, and frees the slot",
                 "[threads]") {
    save_turns(slots, 1, 1);
    std::string throwing = GENERATE("try_lock", "open", "write", "rename");
    watch = [&](std::string_view operation) {
        if (operation == throwing) throw std::runtime_error("unplugged");
    };
    CHECK(failure(slots.save_in_background("a", at_turn(2)).wait()) ==
          slots.path("a").string() + ": unplugged");
    CHECK(code_of(slots.finish()) == ErrorCode::io);
    CHECK_THROWS_WITH(slots.save("a", at_turn(2)), "unplugged");

    watch = [](std::string_view) { throw 7; };
    CHECK(code_of(slots.load_in_background("a").wait()) == ErrorCode::io);
    CHECK(code_of(slots.remove_in_background("a").wait()) == ErrorCode::io);

    watch = [](std::string_view) {};
    CHECK(told(slots.load("a")) == "turn 1");
    CHECK(slots.save_in_background("a", at_turn(3)).wait());
    CHECK(files.disk().size() == 2);
}

TEST_CASE_METHOD(Gated, "slots finish what waits before they go", "[threads]") {
    hold_a_save("first", 1);
    for (std::uint32_t i = 0; i < 20; ++i) slots.save_in_background(std::to_string(i), at_turn(i));
    const auto last = slots.load_in_background("19");
    std::thread opener([this] { open(); });
    { const SaveSlots going = std::move(slots); }
    CHECK(files.disk().size() == 21);
    opener.join();
    REQUIRE(last.done());
    CHECK(told(last.wait()) == "turn 19");
}

TEST_CASE("threads can share slots, and a folder", "[threads]") {
    const Folder folder;
    const stele::SlotOptions patient{.files = {.lock_wait = std::chrono::minutes(5)}};
    SaveSlots both[]{SaveSlots(folder / "", patient), SaveSlots(folder / "", patient)};
    std::atomic<int> wrong = 0;
    const auto play = [&](std::uint32_t player) {
        SaveSlots& slots = both[player % 2];
        const std::string own = std::to_string(player);
        for (std::uint32_t turn = 0; turn < 15; ++turn) {
            slots.save_in_background(own, at_turn(turn));
            const bool right = slots.save("shared", at_turn(turn * 4 + player)) &&
                               told(slots.load(own)) == "turn " + std::to_string(turn) &&
                               !slots.load_in_background("shared").wait()->damage &&
                               !slots.list()->back().problem && slots.finish();
            if (!right) ++wrong;
        }
    };
    std::vector<std::thread> threads;
    threads.reserve(4);
    for (std::uint32_t player = 0; player < 4; ++player) threads.emplace_back(play, player);
    for (std::thread& thread : threads) thread.join();
    CHECK(wrong == 0);
    // Each of the two keeps the saves of the other that it meets.
    std::size_t kept = 0;
    for (const stele::SlotInfo& slot : both[0].list().value()) kept += slot.kept.size();
    CHECK(folder.names().size() == 15 + kept);
}

} // namespace test::background
