// The names of a slot's files.
//
// A stem is one part of a path on any system, differs from every other even where case does not
// count, and has no dot. Short of being very long, it can be read back into the slot's name.
#pragma once

#include <stele/file_system.hpp>

#include <map>

namespace stele::detail {

/// Windows takes these for devices, whatever follows the dot. `name` is in small letters.
bool is_device(std::string_view name);

std::string stem_of(std::string_view slot);
/// Nothing for what is no stem. One that was cut short stands for itself.
std::optional<std::string> slot_of(std::string_view stem);
bool is_cut_stem(std::string_view stem);

std::string own_file_name(std::string_view stem);
std::string backup_file_name(std::string_view stem, std::uint64_t number);
std::string kept_file_name(std::string_view stem, std::uint64_t checksum);
std::string damaged_file_name(std::string_view stem);

/// The stem of the slot that has a file of this name; empty if none can.
std::string stem_of_file(const std::string& name);

/// Every file that `FolderFiles::other_called` could give for this name, in any folder.
std::vector<std::string> files_that_may_be_called(std::string_view name);

/// What a folder holds of one slot.
struct SlotFiles {
    std::optional<FileSystem::Entry> own;
    /// By the numbers in their names.
    std::map<std::uint64_t, FileSystem::Entry> backups;
    std::map<std::string, FileSystem::Entry> kept;
    bool damaged = false;

    [[nodiscard]] bool has_save() const { return own || !backups.empty(); }
};

/// A folder's files, sorted by their names alone.
struct FolderFiles {
    explicit FolderFiles(std::span<const FileSystem::Entry> entries);

    /// By stem.
    std::map<std::string, SlotFiles> slots;
    /// By name, the files that no slot's list has, any of which may be a save.
    std::map<std::string, FileSystem::Entry> others;
    /// Of all its files.
    std::set<std::string> names;

    [[nodiscard]] SlotFiles of_slot(std::string_view slot) const;
    /// A name for one of `others` that no slot and no other file has.
    [[nodiscard]] std::string name_of_other(const std::string& file) const;
    /// The reverse; null if there is no such file, or a slot has the name.
    [[nodiscard]] const FileSystem::Entry* other_called(std::string_view name) const;

  private:
    [[nodiscard]] bool has_slot(std::string_view slot) const;

    /// The files of `others` whose names have a stem's escapes, by their names without those.
    std::map<std::string, std::string, std::less<>> readable_names_;
};

} // namespace stele::detail
