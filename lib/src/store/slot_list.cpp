// What the headers of a folder's files say of its saves.
#include "store/slot_folder.hpp"

#include "store/replaceable.hpp"

#include <algorithm>

namespace stele::detail {
namespace {

/// The name that a file records counts only if it is that of the file's slot.
std::string slot_name(const std::string& stem, const std::string& recorded) {
    return !recorded.empty() && stem_of(recorded) == stem ? recorded : slot_of(stem).value_or(stem);
}

} // namespace

Result<std::optional<SaveStamp>> SlotFolder::read_stamp(const Path& file) const {
    STELE_LET(const Header header, read_header_only(files_, file, options_.files.limits));
    return stamp_in(header.metadata);
}

std::vector<SlotBackup> SlotFolder::backups_in_order(const SlotFiles& found) const {
    std::vector<SlotBackup> backups;
    std::uint64_t highest = 0;
    for (const auto& [number, entry] : found.backups) {
        const auto stamp = read_stamp(in_folder(entry.name));
        // Without a header, the best guess is that it follows those with lower numbers.
        const std::uint64_t order = stamp ? stamp->value_or(SaveStamp()).order : highest;
        highest = std::max(highest, order);
        backups.push_back({entry, number, order, !stamp && !is_damage(stamp.error())});
    }
    std::ranges::sort(backups, std::greater(), [](const SlotBackup& backup) {
        return std::pair(backup.order, backup.number);
    });
    return backups;
}

SlotInfo SlotFolder::describe_file(const FileSystem::Entry& entry) const {
    SlotInfo info;
    Result<Summary> summary = peek(in_folder(entry.name), options_.files);
    if (!summary) {
        info.problem = summary.error();
        return info;
    }
    static_cast<Summary&>(info) = std::move(*summary);
    SlotMetadata own = take_slot_metadata(info.metadata);
    info.name = std::move(own.name);
    info.thumbnail = std::move(own.thumbnail);
    info.file = in_folder(entry.name);
    info.bytes = entry.size;
    info.modified = own.stamp ? clock_time(*own.stamp) : entry.modified;
    return info;
}

SlotInfo SlotFolder::describe_slot(const std::string& stem, const SlotFiles& found) const {
    std::vector<FileSystem::Entry> backups;
    if (found.backups.size() == 1) {
        backups.push_back(found.backups.begin()->second);
    } else {
        for (const SlotBackup& backup : backups_in_order(found)) backups.push_back(backup.entry);
    }
    SlotInfo info = describe_file(found.own.value_or(FileSystem::Entry{own_file_name(stem)}));
    const std::optional<Error> problem = info.problem;
    for (const FileSystem::Entry& backup : backups) {
        if (!info.problem || !is_damaged_or_gone(*info.problem)) break;
        info = describe_file(backup);
    }
    info.problem = problem;
    info.name = slot_name(stem, info.name);
    for (const FileSystem::Entry& backup : backups) info.backups.push_back(in_folder(backup.name));
    for (const auto& [name, entry] : found.kept) info.kept.push_back(in_folder(name));
    return info;
}

bool SlotFolder::may_be_locked(const FolderFiles& all, const std::string& name) const {
    // SQLite locks a database and its -shm file, but not these two.
    const auto has_companion = [&](const std::string& companion) {
        return all.names.contains(companion) && !describe_other(all, companion);
    };
    return has_companion(name + "-wal") || has_companion(name + "-journal") ||
           (name.ends_with("-shm") && has_companion(name.substr(0, name.rfind('-')) + "-wal"));
}

std::optional<SlotInfo> SlotFolder::describe_other(const FolderFiles& all,
                                                   const std::string& name) const {
    const auto found = all.others.find(name);
    if (found == all.others.end() || may_be_locked(all, name)) return std::nullopt;
    const Path file = in_folder(name);
    const bool named_as_save = has_ending(file, ".stele");
    if (!named_as_save) {
        // JSON has no header, and the folder may hold a lot of it that is no world.
        const Result<Bytes> start = read_start(files_, file, identify_bytes);
        if (!start || contents_of(text_of(*start)) != Contents::world) return std::nullopt;
    }
    // What a slot has put aside as damaged can have a good header.
    if (name == damaged_file_name(stem_of_file(name)) && !read(file)) return std::nullopt;
    SlotInfo info = describe_file(found->second);
    if (!info.problem || info.problem->code() == ErrorCode::newer_format) return info;
    // A file that cannot be read has only its name to show that it is a save.
    const ErrorCode code = info.problem->code();
    if (code == ErrorCode::foreign || code == ErrorCode::not_found || !named_as_save) {
        return std::nullopt;
    }
    return info;
}

std::optional<Path> SlotFolder::other_save(const FolderFiles& all, std::string_view name) const {
    const FileSystem::Entry* entry = all.other_called(name);
    if (entry == nullptr || !describe_other(all, entry->name)) return std::nullopt;
    return in_folder(entry->name);
}

Result<std::vector<SlotInfo>> SlotFolder::list() const {
    STELE_LET(const FolderFiles all, sorted_files());
    std::vector<SlotInfo> slots;
    for (const auto& [stem, found] : all.slots) {
        if (!found.has_save()) continue;
        SlotInfo info = describe_slot(stem, found);
        const bool removed_meanwhile =
            info.file.empty() && found.own && info.problem->code() == ErrorCode::not_found;
        if (!removed_meanwhile) slots.push_back(std::move(info));
    }
    for (const auto& [name, entry] : all.others) {
        std::optional<SlotInfo> info = describe_other(all, name);
        if (!info) continue;
        info->name = all.name_of_other(name);
        slots.push_back(std::move(*info));
    }
    std::ranges::sort(slots, {}, &SlotInfo::name);
    return slots;
}

Result<SlotInfo> SlotFolder::peek_file(const Path& file) const {
    STELE_LET(const FileSystem::Entry entry, entry_of_file(file));
    SlotInfo info = describe_file(entry);
    if (info.problem) return *info.problem;
    const std::string stem = stem_of_file(entry.name);
    // A menu asks this of every backup and kept file, so those do not cost a list of the folder.
    if (stem.empty() || entry.name == damaged_file_name(stem) ||
        !files_.examine(in_folder(own_file_name(stem)))) {
        STELE_LET(const FolderFiles all, sorted_files());
        if (all.others.contains(entry.name)) {
            info.name = all.name_of_other(entry.name);
            return info;
        }
    }
    info.name = slot_name(stem, info.name);
    return info;
}

} // namespace stele::detail
