// The names of a slot's files.
//
// A stem is one part of a path on any system, differs from every other even where case does not
// count, and has no dot. Short of being very long, it can be read back into the slot's name.
#pragma once

#include <stele/file_system.hpp>

#include <map>

namespace stele::detail {

std::string stem_of(std::string_view slot);
/// Nothing for what is no stem. One that was cut short stands for itself.
std::optional<std::string> slot_of(std::string_view stem);
bool is_cut_stem(std::string_view stem);

std::string own_file_name(std::string_view stem);
std::string backup_file_name(std::string_view stem, std::uint64_t number);
std::string kept_file_name(std::string_view stem, std::uint64_t checksum);
std::string damaged_file_name(std::string_view stem);

/// What a folder holds of one slot.
struct SlotFiles {
    std::optional<FileSystem::Entry> own;
    /// The newest first.
    std::map<std::uint64_t, FileSystem::Entry, std::greater<>> backups;
    std::set<std::string> kept;
    bool damaged = false;
};

/// By stem. Other files are passed over.
std::map<std::string, SlotFiles> sort_into_slots(std::span<const FileSystem::Entry> entries);

} // namespace stele::detail
