// What one slot's calls ask of a folder that has many others.
#include "support/allocations.hpp"
#include "support/folder.hpp"
#include "support/memory_files.hpp"
#include "support/saves.hpp"

namespace test::many_slots {

using stele::SaveSlots;

/// Storage that can search by name, and counts the files that it describes.
struct Searchable : MemoryFiles {
    using MemoryFiles::MemoryFiles;
    std::size_t described = 0;

    Result<std::vector<Entry>> list(const Path& folder) override {
        return list_matching(folder, Texts{"*"});
    }
    Result<std::vector<Entry>> list_matching(const Path& folder,
                                             std::span<const std::string> patterns) override {
        std::vector<Entry> entries = MemoryFiles::list(folder).value();
        std::erase_if(entries, [&](const Entry& entry) {
            return std::ranges::none_of(patterns, [&](const std::string& pattern) {
                return pattern.ends_with('*')
                           ? entry.name.starts_with(pattern.substr(0, pattern.size() - 1))
                           : entry.name == pattern;
            });
        });
        described += entries.size();
        return entries;
    }
};

void use_one_slot(SaveSlots& slots, const std::function<void()>& damage) {
    REQUIRE(told(slots.load("a")) == "nothing");
    save_turns(slots, 1, 4);
    REQUIRE(told(slots.load("a")) == "turn 4");
    damage();
    REQUIRE(told(slots.load("a")) == "turn 3 from a backup");
    REQUIRE(slots.remove("a"));
}

TEST_CASE("a slot's calls ask for no more files as other slots pile up", "[store]") {
    const auto cost_among = [](int count) {
        Disk disk;
        for (int i = 0; i < count; ++i) disk["saves/a" + std::to_string(i) + ".stele"] = "a save";
        Searchable files(disk);
        SaveSlots slots("saves", {.files = {.file_system = &files}});
        use_one_slot(slots, [&] { files.remove("saves/a.stele").value(); });
        CHECK((files.disk() == disk));
        return std::pair(files.operations(), files.described);
    };
    CHECK(cost_among(300) == cost_among(1));
}

TEST_CASE("on a real disk, a slot's calls make nothing of the other files", "[store]") {
    const auto allocations_among = [](int count) {
        const Folder folder;
        for (int i = 0; i < count; ++i) folder.write("b" + std::to_string(i) + ".stele", "a save");
        SaveSlots slots(folder / "");
        return allocations_in(
            [&] { use_one_slot(slots, [&] { folder.write("a.stele", "damaged"); }); });
    };
    const std::size_t few = allocations_among(1);
    CHECK(allocations_among(500) < few + 250);
}

TEST_CASE("a save outside any slot is found under each form of its name", "[store]") {
    const Folder folder;
    SaveSlots slots(folder / "");
    std::uint32_t turn = 0;
    for (const char* name : {"% (2).stele", "+a%2eb.c.stele", "%63on (2).stele", "a%20b c.stele",
                             "%c3%a9 \xC3\xA9.stele", "+x.kept-0000000000000001.stele", "plain"}) {
        stele::save(at_turn(++turn), folder / "new").value();
        std::filesystem::rename(folder / "new", folder / "" / stele::utf8_path(name));
    }
    const std::vector<stele::SlotInfo> listed = slots.list().value();
    REQUIRE(listed.size() == turn);
    for (const stele::SlotInfo& save : listed) {
        CAPTURE(save.name);
        CHECK(slots.load(save.name).value().file == save.file);
        CHECK(slots.remove(save.name));
    }
    CHECK(folder.names().empty());
}

} // namespace test::many_slots
