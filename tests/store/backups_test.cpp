// What a slot keeps of earlier saves, and when a load falls back to them.
#include "support/folder.hpp"
#include "support/memory_files.hpp"
#include "support/saves.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <cmath>
#include <cstring>

namespace test::backups {

using stele::ErrorCode;
using stele::SaveSlots;

struct Slot {
    Folder folder;
    SaveSlots slots{folder / ""};

    [[nodiscard]] Texts backups() const { return told(slots.list()->at(0).backups); }
    [[nodiscard]] Texts kept() const {
        Texts found = told(slots.list()->at(0).kept);
        std::ranges::sort(found);
        return found;
    }
    void damage(const std::string& name) const {
        std::string bytes = folder.read(name);
        bytes.back() ^= 1;
        folder.write(name, bytes);
    }
    /// With the header's checksum made good.
    void write_sealed(const std::string& name, std::string bytes) const {
        std::uint32_t header = 0;
        std::memcpy(&header, &bytes[20], sizeof header);
        const std::uint64_t checksum = XXH3_64bits(&bytes[16], 8 + std::size_t{header});
        std::memcpy(&bytes[8], &checksum, sizeof checksum);
        folder.write(name, bytes);
    }
    /// As a later stele would write it.
    void raise_format(const std::string& name) const {
        std::string bytes = folder.read(name);
        ++bytes[16];
        write_sealed(name, bytes);
    }
};

stele::Schema with_mod(std::uint32_t version) {
    stele::Schema schema = clock_schema();
    schema.extend(stele::Schema::for_module("mod", version).component<Glow>("Glow")).value();
    return schema;
}

stele::Snapshot crowd() {
    stele::World world(clock_schema());
    for (int i = 0; i < 2000; ++i) world.spawn(Position{std::sqrt(static_cast<float>(i)), 0});
    world.edit_resource<Clock>().turn = 50;
    return world.snapshot();
}

TEST_CASE_METHOD(Slot, "a slot keeps as many earlier saves as asked, newest first", "[store]") {
    const std::size_t count = GENERATE(0U, 1U, 3U);
    slots = SaveSlots(folder / "", {.backups = count});
    save_turns(slots, 1, 12);
    const Texts newest{"turn 11", "turn 10", "turn 9"};
    CHECK(backups() == Texts(newest.data(), newest.data() + count));
    CHECK(folder.names().size() == count + 1);
    CHECK(told(slots.load("a")) == "turn 12");
}

TEST_CASE_METHOD(Slot, "saving the same world again pushes no backup out", "[store]") {
    save_turns(slots, 1, 3);
    for (int i = 0; i < 3; ++i) save_turns(slots, 3, 3);
    CHECK(backups() == Texts{"turn 2", "turn 1"});
}

TEST_CASE_METHOD(Slot, "a damaged slot gives its newest good backup, and says so", "[store]") {
    save_turns(slots, 1, 3);
    damage("a.stele");
    const Texts names = folder.names();
    const stele::LoadedSlot loaded = *slots.load("a");
    CHECK(told(loaded) == "turn 2 from a backup");
    CHECK(loaded.file == folder / "a.backup-2.stele");
    CHECK_THAT(loaded.damage.value().message(), mentions("a.stele: damaged: the block at byte"));

    damage("a.backup-2.stele");
    CHECK(told(slots.load("a")) == "turn 1 from a backup");
    damage("a.backup-1.stele");
    CHECK(code_of(slots.load("a")) == ErrorCode::damaged);
    CHECK_THAT(told(slots.load("a")), mentions("it has no good backup"));
    CHECK(folder.names() == names);
}

TEST_CASE_METHOD(Slot, "a file that is gone, zeroed or overwritten counts as damage", "[store]") {
    save_turns(slots, 1, 2);
    const std::string good = folder.read("a.stele");
    for (const std::string& bytes : Texts{std::string(good.size(), '\0'), good + "x", "{", "hi"}) {
        folder.write("a.stele", bytes);
        CHECK(told(slots.load("a")) == "turn 1 from a backup");
    }
    std::filesystem::remove(folder / "a.stele");
    CHECK(told(slots.load("a")) == "turn 1 from a backup");
}

TEST_CASE("every flipped bit and every truncation of a slot is refused, and falls back",
          "[store]") {
    MemoryFiles original;
    SaveSlots first("saves", {.files = {.file_system = &original}});
    save_turns(first, 1, 2);
    Disk disk = original.disk();
    const std::string good = disk.at(first.path("a"));
    const auto check = [&](const std::string& bytes) {
        disk[first.path("a")] = bytes;
        MemoryFiles files(disk);
        SaveSlots slots("saves", {.files = {.file_system = &files}});
        REQUIRE(!stele::load(slots.path("a"), {.file_system = &files}));
        REQUIRE(told(slots.load("a")) == "turn 1 from a backup");
        REQUIRE(!slots.list()->at(0).file.empty());
    };
    for (std::size_t at = 0; at < good.size(); ++at) {
        CAPTURE(at);
        check(good.substr(0, at));
        for (int bit = 0; bit < 8; ++bit) {
            std::string flipped = good;
            flipped[at] = static_cast<char>(flipped[at] ^ (1 << bit));
            check(flipped);
        }
    }
}

TEST_CASE_METHOD(Slot, "what is not proven damage is an error of its own", "[store]") {
    save_turns(slots, 1, 2);
    SECTION("an I/O error") {
        std::filesystem::remove(folder / "a.stele");
        std::filesystem::create_directory(folder / "a.stele");
        CHECK(code_of(slots.load("a")) == ErrorCode::io);
    }
    SECTION("a limit") {
        REQUIRE(slots.save("a", crowd()));
        const stele::Limits limits =
            GENERATE(stele::Limits{.max_file_bytes = 2000}, stele::Limits{.max_bytes = 10'000},
                     stele::Limits{.max_entities = 10}, stele::Limits{.max_index = 10});
        SaveSlots tight(folder / "", {.files = {.limits = limits}});
        CHECK(code_of(tight.load("a")) == ErrorCode::limit);
    }
    SECTION("a newer format") {
        raise_format("a.stele");
        CHECK(code_of(slots.load("a")) == ErrorCode::newer_format);
        CHECK(slots.list()->at(0).problem.value().code() == ErrorCode::newer_format);
        CHECK(slots.list()->at(0).file.empty());
    }
    SECTION("also in a backup") {
        save_turns(slots, 3, 3);
        damage("a.stele");
        raise_format("a.backup-2.stele");
        CHECK(code_of(slots.load("a")) == ErrorCode::newer_format);
    }
    SECTION("a world that refuses the save") {
        REQUIRE(slots.save("a", crowd()));
        stele::World world(clock_schema(), {.max_entities = 10});
        const std::uint64_t before = world.snapshot().hash();
        CHECK_THAT(failure(slots.load("a", world)), mentions("a.stele: "));
        CHECK(world.full_snapshot().hash() == before);
    }
}

TEST_CASE_METHOD(Slot, "a damaged file never evicts a good backup", "[store]") {
    save_turns(slots, 1, 3);
    for (std::uint32_t turn = 4; turn < 8; ++turn) {
        damage("a.stele");
        const std::string damaged = folder.read("a.stele");
        save_turns(slots, turn, turn);
        CHECK(backups() == Texts{"turn 2", "turn 1"});
        CHECK((folder.read("a.damaged.stele") == damaged));
    }
    damage("a.backup-2.stele");
    save_turns(slots, 8, 8);
    CHECK(backups() == Texts{"turn 7", "turn 1"});
}

TEST_CASE_METHOD(Slot, "the save of another version outlasts the rotation", "[store]") {
    stele::Schema retyped;
    retyped.resource<Clock>("Clock").component<Position>("Place");
    const auto [then, now] = GENERATE_COPY(table<stele::Schema, stele::Schema>({
        {clock_schema(1), clock_schema(2)},
        {clock_schema(2), clock_schema(1)},
        {with_mod(1), with_mod(2)},
        {with_mod(2), with_mod(1)},
        {with_mod(1), clock_schema()},
        {retyped, clock_schema()},
    }));
    save_turns(slots, 1, 1, then);
    const std::string original = folder.read("a.stele");
    save_turns(slots, 2, 9, now);
    REQUIRE(kept() == Texts{"turn 1"});
    CHECK((folder.read(slots.list()->at(0).kept[0].filename()) == original));
    CHECK(backups() == Texts{"turn 8", "turn 7"});
}

TEST_CASE_METHOD(Slot, "each update keeps one original, even with no backups", "[store]") {
    slots = SaveSlots(folder / "", {.backups = 0});
    save_turns(slots, 1, 2, clock_schema(1));
    save_turns(slots, 3, 4, clock_schema(2));
    save_turns(slots, 5, 6, clock_schema(3));
    CHECK(kept() == Texts{"turn 2", "turn 4"});
}

TEST_CASE_METHOD(Slot, "switching a mod on keeps nothing", "[store]") {
    save_turns(slots, 1, 1);
    save_turns(slots, 2, 2, with_mod(1));
    CHECK(kept().empty());
}

TEST_CASE_METHOD(Slot, "an older game leaves a newer game's backups alone", "[store]") {
    save_turns(slots, 1, 2, clock_schema(2));
    save_turns(slots, 3, 9, clock_schema(1));
    CHECK(backups() == Texts{"turn 8", "turn 7", "turn 1"});
}

TEST_CASE_METHOD(Slot, "a file of a newer format outlasts the rotation", "[store]") {
    save_turns(slots, 1, 1);
    raise_format("a.stele");
    const std::string original = folder.read("a.stele");
    save_turns(slots, 2, 9);
    CHECK((folder.read(slots.list()->at(0).kept.at(0).filename()) == original));
}

TEST_CASE_METHOD(Slot, "a file past any limit outlasts the rotation", "[store]") {
    REQUIRE(slots.save("a", crowd()));
    const stele::Limits limits =
        GENERATE(stele::Limits{.max_file_bytes = 2000}, stele::Limits{.max_bytes = 10'000},
                 stele::Limits{.max_entities = 10}, stele::Limits{.max_index = 10});
    CAPTURE(limits.max_bytes, limits.max_index);
    SaveSlots tight(folder / "", {.files = {.limits = limits}});
    save_turns(tight, 1, 5);
    CHECK(kept() == Texts{"turn 50"});
}

TEST_CASE_METHOD(Slot, "a file with good checksums that does not load evicts no backup",
                 "[store]") {
    save_turns(slots, 1, 3);
    std::string bytes = folder.read("a.stele");
    const std::uint64_t hash = at_turn(3).hash();
    bytes.at(bytes.find(std::string_view(reinterpret_cast<const char*>(&hash), sizeof hash))) ^= 1;
    write_sealed("a.stele", bytes);
    REQUIRE(stele::peek(folder / "a.stele"));
    REQUIRE(told(slots.load("a")) == "turn 2 from a backup");
    save_turns(slots, 4, 4);
    CHECK(backups() == Texts{"turn 2", "turn 1"});
}

} // namespace test::backups
