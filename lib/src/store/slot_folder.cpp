// Loading and removing the saves of a folder.
#include "store/slot_folder.hpp"

#include <algorithm>

namespace stele::detail {
namespace {

using Entries = std::vector<FileSystem::Entry>;

Result<Entries> none_if_missing(Result<Entries> listed) {
    if (failed_with(listed, ErrorCode::not_found)) return Entries();
    return listed;
}

} // namespace

SlotFolder::SlotFolder(Path folder, const SlotOptions& options)
    : folder_(folder.empty() ? Path(".") : std::move(folder)), options_(options),
      files_(file_system_of(options.files)) {}

SlotFolder SlotFolder::with_jobs(JobSystem* jobs) const {
    SlotFolder same = *this;
    same.options_.files.jobs = jobs;
    return same;
}

Path SlotFolder::path(std::string_view slot) const {
    return in_folder(own_file_name(stem_of(slot)));
}

Result<Entries> SlotFolder::entries_for(std::string_view slot,
                                        std::vector<std::string> names) const {
    names.insert(names.end(), {stem_of(slot) + ".*", std::string(lock_pattern)});
    STELE_LET(Entries found, none_if_missing(files_.list_matching(folder_, names)));
    std::erase_if(found,
                  [&](const FileSystem::Entry& entry) { return !matches_any(entry.name, names); });
    return found;
}

Result<FolderFiles> SlotFolder::sorted_files() const {
    STELE_LET(const Entries all, in_file(folder_, none_if_missing(files_.list(folder_))));
    return FolderFiles(all);
}

Result<FolderFiles> SlotFolder::files_for(std::string_view name, bool clear_stale) const {
    const std::vector<std::string> others = files_that_may_be_called(name);
    STELE_LET(const Entries listed, in_file(folder_, entries_for(name, others)));
    if (clear_stale) clear_stale_locks(files_, folder_, listed);
    FolderFiles some(listed);
    const auto is_there = [&](const std::string& file) { return some.names.contains(file); };
    if (some.of_slot(name).has_save() || std::ranges::none_of(others, is_there)) return some;
    return sorted_files();
}

Result<FileSystem::Entry> SlotFolder::entry_of_file(const Path& file) const {
    std::error_code ignored;
    const auto whole = [&](const Path& folder) {
        return (absolute(folder, ignored) / "").lexically_normal();
    };
    const Path folder = folder_of(file);
    if (whole(folder) == whole(folder_) ||
        (&files_ == &native_file_system() && equivalent(folder, folder_, ignored))) {
        Result<FileSystem::Entry> entry = files_.examine(folder_ / file.filename());
        if (!failed_with(entry, ErrorCode::not_found)) return in_file(file, std::move(entry));
    }
    return in_file(file, Error(ErrorCode::not_found, "no such file among these slots; pass a path "
                                                     "as their list gives it"));
}

Result<std::optional<WriteLock>> SlotFolder::lock_if_possible(const Path& file) const {
    const Result<Path> target = files_.destination(file);
    Result<WriteLock> write_lock =
        WriteLock::take(files_, target ? *target : file, options_.files.lock_wait);
    if (failed_with(write_lock, ErrorCode::busy)) return in_file(file, write_lock.error());
    return write_lock ? std::optional(std::move(*write_lock)) : std::nullopt;
}

Result<LoadedSlot> SlotFolder::read(const Path& file) const {
    STELE_LET(const Snapshot snapshot, stele::load(file, options_.files));
    Metadata metadata = snapshot.metadata();
    Bytes thumbnail = take_slot_metadata(metadata).thumbnail;
    return LoadedSlot{snapshot.with_metadata(std::move(metadata)), std::move(thumbnail), file, {}};
}

void SlotFolder::note_loaded(const std::string& stem, const Snapshot& snapshot) const {
    KnownSave known = known_->find(stem).value_or(KnownSave());
    known.world = snapshot.hash();
    known_->set(stem, known);
}

Result<LoadedSlot> SlotFolder::load(std::string_view slot) const {
    STELE_LET(const auto write_lock, lock_if_possible(path(slot)));
    Result<LoadedSlot> loaded = read_slot(slot);
    if (loaded) note_loaded(stem_of(slot), loaded->snapshot);
    if (failed_with(loaded, ErrorCode::not_found)) known_->set(stem_of(slot), {});
    return loaded;
}

Result<LoadedSlot> SlotFolder::read_slot(std::string_view slot) const {
    Result<LoadedSlot> own = read(path(slot));
    if (own || !is_damaged_or_gone(own.error())) return own;

    STELE_LET(const FolderFiles all, files_for(slot, false));
    if (const std::optional<Path> other = other_save(all, slot)) return read(*other);
    const std::vector<SlotBackup> backups = backups_in_order(all.of_slot(slot));
    for (const SlotBackup& backup : backups) {
        Result<LoadedSlot> earlier = read(in_folder(backup.entry.name));
        if (earlier) {
            earlier->damage = own.error();
            return earlier;
        }
        if (!is_damaged_or_gone(earlier.error())) {
            return earlier.error().within(own.error().message() + "; and its backup");
        }
    }
    if (!is_damage(own.error()) && backups.empty()) return own;
    return Error(ErrorCode::damaged, own.error().message() + "; and it has no good backup");
}

Result<LoadedSlot> SlotFolder::load_file(const Path& file) const {
    STELE_LET(const FileSystem::Entry entry, entry_of_file(file));
    Result<LoadedSlot> loaded = read(in_folder(entry.name));
    if (const std::string stem = stem_of_file(entry.name);
        loaded && entry.name == own_file_name(stem)) {
        note_loaded(stem, loaded->snapshot);
    }
    return loaded;
}

Result<void> SlotFolder::remove_for_good(const Path& file) const {
    STELE_TRY(in_file(file, remove_if_there(files_, file)));
    return in_file(file, files_.flush_folder(folder_));
}

Result<void> SlotFolder::remove(std::string_view slot) const {
    STELE_LET(const auto write_lock, lock_if_possible(path(slot)));
    if (write_lock) write_lock->remove_temporary();
    STELE_LET(const FolderFiles all, files_for(slot, true));
    if (const std::optional<Path> other = other_save(all, slot)) return remove_for_good(*other);

    const SlotFiles found = all.of_slot(slot);
    std::vector<std::string> names;
    names.reserve(found.kept.size() + found.backups.size() + 2);
    for (const auto& [name, entry] : found.kept) names.push_back(name);
    const std::string damaged = damaged_file_name(stem_of(slot));
    if (found.damaged && !describe_other(all, damaged)) names.push_back(damaged);
    if (!found.has_save() && names.empty()) {
        return in_file(path(slot), Error(ErrorCode::not_found, "no such file"));
    }
    // What a load would give goes last, so that a crash cannot bring an older world back.
    std::vector<SlotBackup> backups = backups_in_order(found);
    std::ranges::reverse(backups);
    for (const SlotBackup& backup : backups) names.push_back(backup.entry.name);
    names.push_back(own_file_name(stem_of(slot)));
    for (const std::string& name : names) STELE_TRY(remove_for_good(in_folder(name)));
    known_->set(stem_of(slot), {});
    return {};
}

Result<void> SlotFolder::remove_file(const Path& file) const {
    STELE_LET(const FileSystem::Entry entry, entry_of_file(file));
    const std::string stem = stem_of_file(entry.name);
    if (stem.empty()) {
        STELE_LET(const FolderFiles all, sorted_files());
        if (!describe_other(all, entry.name)) {
            return in_file(file,
                           Error(ErrorCode::foreign, "will not remove it, since it is no save"));
        }
    } else if (entry.name == own_file_name(stem)) {
        return in_file(file, invalid("it is a slot's own file; remove the slot by its name"));
    }
    STELE_LET(const auto write_lock,
              lock_if_possible(in_folder(stem.empty() ? entry.name : own_file_name(stem))));
    return remove_for_good(in_folder(entry.name));
}

} // namespace stele::detail
