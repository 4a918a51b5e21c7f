#include "store/slot_folder.hpp"

#include <algorithm>

namespace stele::detail {
namespace {

/// Takes one of the slot's own entries out of the game's.
std::string take_note(Metadata& metadata, std::string_view key) {
    const auto found = metadata.find(key);
    return found == metadata.end() ? "" : std::move(metadata.extract(found).mapped());
}

Bytes take_thumbnail(Metadata& metadata) {
    const std::string text = take_note(metadata, thumbnail_key);
    return {bytes_of(text).begin(), bytes_of(text).end()};
}

LoadedSlot loaded_from(const Snapshot& snapshot, Path file, std::optional<Error> damage) {
    Metadata metadata = snapshot.metadata();
    Bytes thumbnail = take_thumbnail(metadata);
    take_note(metadata, slot_name_key);
    return {snapshot.with_metadata(std::move(metadata)), std::move(thumbnail), std::move(file),
            std::move(damage)};
}

bool is_damaged_or_gone(const Error& error) {
    return is_damage(error) || error.code() == ErrorCode::not_found;
}

} // namespace

SlotFolder::SlotFolder(Path folder, const SlotOptions& options)
    : folder_(folder.empty() ? Path(".") : std::move(folder)), options_(options),
      files_(file_system_of(options.files)) {}

Path SlotFolder::path(std::string_view slot) const {
    return folder_ / own_file_name(stem_of(slot));
}

Result<std::vector<FileSystem::Entry>> SlotFolder::entries() const {
    auto found = files_.list(folder_);
    if (failed_with(found, ErrorCode::not_found)) return std::vector<FileSystem::Entry>();
    return found;
}

Result<SlotFiles> SlotFolder::files_of(std::string_view slot) const {
    const auto all = in_file(folder_, entries());
    STELE_TRY(all);
    return std::move(sort_into_slots(*all)[stem_of(slot)]);
}

Result<std::optional<Claim>> SlotFolder::claim_if_possible(std::string_view slot) const {
    Result<Claim> claim = Claim::take(files_, path(slot), options_.files.lock_wait);
    if (failed_with(claim, ErrorCode::busy)) return in_file(path(slot), claim.error());
    return claim ? std::optional(std::move(*claim)) : std::nullopt;
}

Result<LoadedSlot> SlotFolder::load(std::string_view slot) const {
    const auto claim = claim_if_possible(slot);
    STELE_TRY(claim);
    const Result<Snapshot> own = stele::load(path(slot), options_.files);
    if (own) return loaded_from(*own, path(slot), std::nullopt);
    if (!is_damaged_or_gone(own.error())) return own.error();

    const Result<SlotFiles> found = files_of(slot);
    STELE_TRY(found);
    for (const auto& [number, entry] : found->backups) {
        const Result<Snapshot> backup = stele::load(folder_ / entry.name, options_.files);
        if (backup) return loaded_from(*backup, folder_ / entry.name, own.error());
        if (!is_damaged_or_gone(backup.error())) {
            return backup.error().within(own.error().message() + "; and its backup");
        }
    }
    if (!is_damage(own.error()) && found->backups.empty()) return own.error();
    return Error(ErrorCode::damaged, own.error().message() + "; and it has no good backup");
}

Result<void> SlotFolder::remove(std::string_view slot) const {
    const auto claim = claim_if_possible(slot);
    STELE_TRY(claim);
    if (*claim) (*claim)->clear_own();
    const Result<SlotFiles> found = files_of(slot);
    STELE_TRY(found);
    std::vector<std::string> others(found->kept.begin(), found->kept.end());
    if (found->damaged) others.push_back(damaged_file_name(stem_of(slot)));
    const std::size_t unrotated = others.size();
    for (const auto& [number, entry] : found->backups) others.push_back(entry.name);
    if (!found->own && others.empty()) {
        return in_file(path(slot), Error(ErrorCode::not_found, "no such file"));
    }
    // What a load would give goes last, so that a crash cannot bring an older world back.
    std::reverse(others.begin() + static_cast<std::ptrdiff_t>(unrotated), others.end());
    others.push_back(own_file_name(stem_of(slot)));
    for (const std::string& name : others) {
        STELE_TRY(in_file(folder_ / name, remove_if_there(files_, folder_ / name)));
        STELE_TRY(in_file(folder_ / name, files_.flush_folder(folder_)));
    }
    return {};
}

SlotInfo SlotFolder::describe(const std::string& stem, const SlotFiles& found) const {
    SlotInfo info;
    info.name = slot_of(stem).value_or(stem);
    std::vector<FileSystem::Entry> candidates{
        found.own.value_or(FileSystem::Entry{own_file_name(stem)})};
    for (const auto& [number, entry] : found.backups) {
        candidates.push_back(entry);
        info.backups.push_back(folder_ / entry.name);
    }
    for (const std::string& name : found.kept) info.kept.push_back(folder_ / name);

    for (const FileSystem::Entry& entry : candidates) {
        Result<Summary> summary = peek(folder_ / entry.name, options_.files);
        if (!summary) {
            if (!info.problem) info.problem = summary.error();
            if (is_damaged_or_gone(summary.error())) continue;
            break;
        }
        static_cast<Summary&>(info) = std::move(*summary);
        info.thumbnail = take_thumbnail(info.metadata);
        std::string name = take_note(info.metadata, slot_name_key);
        if (stem_of(name) == stem) info.name = std::move(name);
        info.file = folder_ / entry.name;
        info.bytes = entry.size;
        info.modified = entry.modified;
        break;
    }
    return info;
}

Result<std::vector<SlotInfo>> SlotFolder::list() const {
    const auto all = in_file(folder_, entries());
    STELE_TRY(all);
    std::vector<SlotInfo> slots;
    for (const auto& [stem, found] : sort_into_slots(*all)) {
        if (!found.own && found.backups.empty()) continue;
        SlotInfo info = describe(stem, found);
        const bool removed_meanwhile =
            info.file.empty() && found.own && info.problem->code() == ErrorCode::not_found;
        if (!removed_meanwhile) slots.push_back(std::move(info));
    }
    std::ranges::sort(slots, {}, &SlotInfo::name);
    return slots;
}

} // namespace stele::detail
