#include "formats/saved_files.hpp"

#include <cstdlib>
#include <sstream>

namespace test::formats {

namespace fs = std::filesystem;

fs::path released_folder(int version) {
    return fs::path(STELE_TESTS) / "formats" / ('v' + std::to_string(version));
}

std::vector<fs::path> folders_since(int version) {
    constexpr int newest_version = 2;
    if (const char* other = std::getenv("STELE_FILES")) return {other};
    std::vector<fs::path> folders;
    for (; version <= newest_version; ++version) folders.push_back(released_folder(version));
    return folders;
}

std::vector<std::string> files_ending(const fs::path& folder, std::string_view ending) {
    std::vector<std::string> names;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
        std::string name = entry.path().lexically_relative(folder).generic_string();
        if (!entry.is_directory() && name.ends_with(ending)) names.push_back(std::move(name));
    }
    std::ranges::sort(names);
    return names;
}

SavedFiles::SavedFiles(fs::path from) : original(std::move(from)) {
    // With mingw-w64 12, `fs::copy` passes over a folder.
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(original)) {
        const fs::path to = folder / entry.path().lexically_relative(original).string();
        entry.is_directory() ? fs::create_directory(to) : fs::copy_file(entry, to);
    }
}

stele::Snapshot SavedFiles::world_of(const std::string& name) const {
    const std::size_t at = name.find('@');
    if (at == std::string::npos) return load(name);
    const stele::Journal journal = read(name.substr(0, at));
    const stele::Tick tick = std::stoull(name.substr(at + 1));
    for (const stele::Checkpoint& checkpoint : *journal.checkpoints(tick)) {
        if (name.ends_with(':' + checkpoint.label)) return checkpoint.world.value();
    }
    return *journal.at(tick);
}

std::size_t SavedFiles::check_hashes() const {
    std::size_t count = 0;
    for (const std::string& list : files_ending(original, "hashes.txt")) {
        const std::string subfolder = list.substr(0, list.rfind('/') + 1);
        std::istringstream lines(folder.read(list));
        for (std::string hash, name; lines >> hash >> name; ++count) {
            CAPTURE(original, subfolder, name);
            const stele::Snapshot world = world_of(subfolder + name);
            CHECK(stele::to_hex(world.hash()) == hash);
            CHECK(stele::verify(world));
            if (world.size() < 100) CHECK(stele::from_json(to_json(world))->hash() == world.hash());
        }
    }
    return count;
}

void SavedFiles::check_diff(const std::string& diff, const std::string& from,
                            const std::string& to) const {
    CAPTURE(original, diff);
    const std::vector<stele::Change> changes = *stele::changes_from_json(folder.read(diff));
    const stele::Snapshot before = world_of(from);
    const stele::Snapshot after = world_of(to);
    CHECK(stele::patch(before, changes)->hash() == after.hash());
    CHECK(stele::patch(after, changes, {.reverse = true})->hash() == before.hash());
}

} // namespace test::formats
