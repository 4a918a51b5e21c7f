// What the headers of a folder's files say of its saves.
#include "store/slot_folder.hpp"

#include <algorithm>

namespace stele::detail {

Result<std::optional<SaveStamp>> SlotFolder::read_stamp(const Path& file) const {
    const Result<Header> header = read_header_only(files_, file, options_.files.limits);
    STELE_TRY(header);
    return stamp_in(header->metadata);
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
    if (info.name.empty() || stem_of(info.name) != stem) info.name = slot_of(stem).value_or(stem);
    for (const FileSystem::Entry& backup : backups) info.backups.push_back(in_folder(backup.name));
    for (const auto& [name, entry] : found.kept) info.kept.push_back(in_folder(name));
    return info;
}

std::optional<SlotInfo> SlotFolder::describe_other(const FileSystem::Entry& entry) const {
    SlotInfo info = describe_file(entry);
    if (!info.problem || info.problem->code() == ErrorCode::newer_format) return info;
    // A file that cannot be read has only its name to show that it is a save.
    const ErrorCode code = info.problem->code();
    if (code == ErrorCode::foreign || code == ErrorCode::not_found ||
        !has_ending(in_folder(entry.name), u8".stele")) {
        return std::nullopt;
    }
    return info;
}

std::optional<Path> SlotFolder::other_save(const FolderFiles& all, std::string_view name) const {
    const FileSystem::Entry* entry = all.other_called(name);
    if (entry == nullptr || !describe_other(*entry)) return std::nullopt;
    return in_folder(entry->name);
}

Result<std::vector<SlotInfo>> SlotFolder::list() const {
    const Result<FolderFiles> all = sorted_files();
    STELE_TRY(all);
    std::vector<SlotInfo> slots;
    for (const auto& [stem, found] : all->slots) {
        if (!found.has_save()) continue;
        SlotInfo info = describe_slot(stem, found);
        const bool removed_meanwhile =
            info.file.empty() && found.own && info.problem->code() == ErrorCode::not_found;
        if (!removed_meanwhile) slots.push_back(std::move(info));
    }
    for (const auto& [name, entry] : all->others) {
        std::optional<SlotInfo> info = describe_other(entry);
        if (!info) continue;
        info->name = all->name_of_other(name);
        slots.push_back(std::move(*info));
    }
    std::ranges::sort(slots, {}, &SlotInfo::name);
    return slots;
}

Result<SlotInfo> SlotFolder::peek_file(const Path& file) const {
    const Result<FileSystem::Entry> entry = entry_of_file(file);
    STELE_TRY(entry);
    SlotInfo info = describe_file(*entry);
    if (info.problem) return *info.problem;
    const Result<FolderFiles> all = sorted_files();
    STELE_TRY(all);
    const std::string stem = stem_of_file(entry->name);
    if (all->others.contains(entry->name)) {
        info.name = all->name_of_other(entry->name);
    } else if (info.name.empty() || stem_of(info.name) != stem) {
        info.name = slot_of(stem).value_or(stem);
    }
    return info;
}

} // namespace stele::detail
