// Each operation of a save or a removal fails in turn, in each way, with and without a power cut
// afterwards.
#include "support/memory_files.hpp"
#include "support/saves.hpp"

namespace test::faults {

using stele::Result;
using stele::SaveSlots;

struct Aftermath {
    MemoryFiles& files;
    bool succeeded;
    bool lost_power;
};

/// Gives `check` everything that `act` can leave of `start`.
void fail_each_operation(const Disk& start, bool links,
                         const std::function<Result<void>(MemoryFiles&)>& act,
                         const std::function<void(const Aftermath&)>& check) {
    MemoryFiles faultless(start, links);
    act(faultless).value();
    std::set<std::pair<Disk, bool>> seen;
    for (const Fault fault : {Fault::error, Fault::false_error, Fault::short_transfer,
                              Fault::full_disk, Fault::power_cut}) {
        std::size_t failures = 0;
        for (std::size_t operation = 0; operation <= faultless.operations(); ++operation) {
            MemoryFiles files(start, links);
            files.fail_at(operation, fault);
            const Result<void> outcome = act(files);
            const bool succeeded = static_cast<bool>(outcome);
            CAPTURE(links, fault, operation, failure(outcome));
            if (!succeeded) {
                ++failures;
                REQUIRE(code_of(outcome) == stele::ErrorCode::io);
                REQUIRE(failure(outcome).starts_with("saves"));
            }
            for (const Disk& disk : files.disks_after_power_cut()) {
                if (!seen.emplace(disk, succeeded).second) continue;
                MemoryFiles restarted(disk, links);
                check({restarted, succeeded, true});
            }
            files.stop_failing();
            check({files, succeeded, false});
        }
        // Loads and removals need no room.
        if (fault != Fault::full_disk) CHECK((failures == 0) == (fault == Fault::short_transfer));
    }
}

SaveSlots slots_on(MemoryFiles& files) {
    return SaveSlots("saves", {.files = {.file_system = &files, .lock_wait = {}}});
}

bool holds(const Disk& disk, const std::string& bytes) {
    return std::ranges::any_of(disk, [&](const auto& file) { return file.second == bytes; });
}

bool has_leftovers(const Disk& disk) {
    return std::ranges::any_of(disk, [](const auto& file) { return is_leftover(file.first); });
}

struct Start {
    const char* name;
    /// The version of the game that saved each turn, from turn 1. The game is now at version 2.
    std::vector<std::uint32_t> versions;
    bool damaged = false;
    /// What must be outside the rotation once the slot has been saved again.
    Texts kept{};

    [[nodiscard]] Disk disk() const {
        MemoryFiles files;
        std::uint32_t turn = 0;
        for (const std::uint32_t version : versions) {
            slots_on(files).save("a", at_turn(++turn, clock_schema(version))).value();
        }
        Disk made = files.disk();
        if (damaged) made.at("saves/a.stele").back() ^= 1;
        return made;
    }
};

std::vector<Start> starts() {
    return {{"an empty slot", {}},
            {"one save", {2}},
            {"backups and a kept file", {1, 2, 2, 2}, false, {"turn 1"}},
            {"a damaged file", {2, 2, 2}, true},
            {"an older game's file", {1, 1, 1}, false, {"turn 3"}},
            {"an older game's damaged file", {1, 1, 1}, true, {"turn 2"}},
            {"a newer game's file", {2, 2, 3}, false, {"turn 2", "turn 3"}}};
}

TEST_CASE("whichever operation of a save fails, the file is the old world or the new", "[store]") {
    const std::filesystem::path path = GENERATE("saves/a.stele", "saves/a.json");
    const bool exists = GENERATE(false, true);
    const auto save = [&](MemoryFiles& files, std::uint32_t turn) {
        return stele::save(at_turn(turn), path, {.file_system = &files, .lock_wait = {}});
    };
    MemoryFiles first;
    if (exists) save(first, 1).value();

    const auto check = [&](const Aftermath& after) {
        const std::string now = told(stele::load(path, {.file_system = &after.files}));
        if (after.succeeded || now != (exists ? "turn 1" : "nothing")) REQUIRE(now == "turn 2");
        REQUIRE(save(after.files, 3));
        REQUIRE(told(stele::load(path, {.file_system = &after.files})) == "turn 3");
        REQUIRE(after.files.disk().size() == 1);
    };
    fail_each_operation(
        first.disk(), false, [&](MemoryFiles& files) { return save(files, 2); }, check);
}

TEST_CASE("whichever operation of a slot's save fails, it loses nothing", "[store]") {
    const Start start = GENERATE(from_range(starts()));
    const bool links = GENERATE(false, true);
    INFO(start.name);
    const stele::Snapshot fresh = at_turn(10, clock_schema(2));
    const stele::Snapshot next = at_turn(11, clock_schema(2));
    const auto save = [&](MemoryFiles& files) { return slots_on(files).save("a", fresh); };

    const Disk before = start.disk();
    MemoryFiles faultless(before);
    const std::string old = told(slots_on(faultless).load("a"));
    save(faultless).value();
    const Disk wanted = faultless.disk();
    const bool own_is_kept =
        !start.damaged && !start.versions.empty() && start.versions.back() != 2;

    fail_each_operation(before, links, save, [&](const Aftermath& after) {
        SaveSlots slots = slots_on(after.files);
        const std::string now = told(slots.load("a"));
        if (after.succeeded || now != old) REQUIRE(now == "turn 10");

        // One flush covers the new file and the new backup, so a cut before it can leave either.
        const bool own_may_go = after.lost_power && !after.succeeded && !own_is_kept;
        const Disk left = after.files.disk();
        for (const auto& [path, bytes] : before) {
            CAPTURE(path);
            const bool stays = holds(wanted, bytes) && !(own_may_go && path == slots.path("a"));
            if (stays || now == old) REQUIRE(holds(left, bytes));
        }

        REQUIRE(slots.save("a", next));
        REQUIRE(told(slots.load("a")) == "turn 11");
        REQUIRE(!has_leftovers(after.files.disk()));
        const stele::SlotInfo info = slots.list()->at(0);
        REQUIRE_THAT(told(info.kept, {.file_system = &after.files}),
                     Catch::Matchers::UnorderedEquals(start.kept));
        const Texts backups = told(info.backups, {.file_system = &after.files});
        REQUIRE(std::set(backups.begin(), backups.end()).size() == backups.size());
        if (start.versions.size() >= 3) REQUIRE(backups.size() == 2);
    });
}

TEST_CASE("whichever operation of a removal fails, no older world comes back", "[store]") {
    const Start start = GENERATE(from_range(starts()));
    if (start.versions.empty()) return;
    INFO(start.name);
    MemoryFiles untouched(start.disk());
    slots_on(untouched).save("b", at_turn(20)).value();
    const std::string old = told(slots_on(untouched).load("a"));

    const auto remove = [](MemoryFiles& files) { return slots_on(files).remove("a"); };
    fail_each_operation(untouched.disk(), false, remove, [&](const Aftermath& after) {
        SaveSlots slots = slots_on(after.files);
        const auto loaded = slots.load("a");
        if (after.succeeded || told(loaded) == "nothing") {
            REQUIRE(after.files.disk().size() == 1);
        } else {
            // A damaged file outlasts its backups.
            const bool only_damage = start.damaged && code_of(loaded) == stele::ErrorCode::damaged;
            if (!only_damage) REQUIRE(told(loaded) == old);
            REQUIRE(slots.remove("a"));
            REQUIRE(after.files.disk().size() == 1);
        }
        REQUIRE(slots.save("a", at_turn(11)));
        REQUIRE(told(slots.load("a")) == "turn 11");
        REQUIRE(told(slots.load("b")) == "turn 20");
    });
}

TEST_CASE("whichever operation of a load fails, it gives no other world", "[store]") {
    const bool damaged = GENERATE(false, true);
    const Disk disk = Start{"", {2, 2, 2}, damaged}.disk();
    std::string loaded;
    const auto load = [&](MemoryFiles& files) -> Result<void> {
        const auto outcome = slots_on(files).load("a");
        loaded = told(outcome);
        return outcome ? Result<void>() : outcome.error();
    };
    fail_each_operation(disk, false, load, [&](const Aftermath& after) {
        if (after.succeeded) REQUIRE(loaded == (damaged ? "turn 2 from a backup" : "turn 3"));
        REQUIRE((after.files.disk() == disk));
    });
}

TEST_CASE("a save that fails and says so leaves no temporary file", "[store]") {
    const std::string failing = GENERATE("create", "write", "flush", "close", "rename");
    MemoryFiles files(Start{"", {2, 2, 2}}.disk(), GENERATE(false, true));
    const Disk before = files.disk();
    files.before = [&](std::string_view operation, const std::filesystem::path&) {
        if (operation == failing) files.fail_at(files.operations(), Fault::error);
    };
    CHECK(failure(slots_on(files).save("a", at_turn(4, clock_schema(2)))) ==
          "saves/a.stele: cannot " + failing);
    CHECK((files.disk() == before));
}

} // namespace test::faults
