// The folders of files that releases have saved, as tests open them.
#pragma once

#include "support/catch.hpp"
#include "support/folder.hpp"

namespace test::formats {

/// Writes the files of v2/ as this build does, apart from those of tests/entt.
void write_files(const std::filesystem::path& folder);

/// The folder of this format version in the checkout.
std::filesystem::path released_folder(int version);
/// Those from this version on. If STELE_FILES is set, it is only that folder, which may have been
/// written on another platform.
std::vector<std::filesystem::path> folders_since(int version);

/// The files at any depth whose names end so. They are relative to the folder, and sorted.
std::vector<std::string> files_ending(const std::filesystem::path& folder, std::string_view ending);

/// A copy of such a folder, since opening a journal that was not closed writes beside it.
struct SavedFiles {
    explicit SavedFiles(std::filesystem::path from);

    [[nodiscard]] stele::Snapshot load(const std::string& name) const {
        return *stele::load(folder / name);
    }
    [[nodiscard]] stele::Journal read(const std::string& name = "run.journal") const {
        return *stele::Journal::open(folder / name, {.read_only = true});
    }
    /// By a name as the tool takes it.
    [[nodiscard]] stele::Snapshot world_of(const std::string& name) const;

    /// Checks each world of every `hashes.txt`, and returns how many there are.
    [[nodiscard]] std::size_t check_hashes() const;
    /// Checks that a saved diff leads from one saved world to another, and back.
    void check_diff(const std::string& diff, const std::string& from, const std::string& to) const;

    std::filesystem::path original;
    Folder folder;
};

/// A test with this fixture runs once for each of `folders_since(Version)`.
template <int Version> struct FilesSince : SavedFiles {
    FilesSince() : SavedFiles(next_folder()) {}

    static std::filesystem::path next_folder() {
        return GENERATE(from_range(folders_since(Version)));
    }
};

} // namespace test::formats
