// What is done to the files of slots, on whichever thread asks.
//
// A slot's own file is only ever replaced, in one step, by one that is whole and flushed. What it
// held is put somewhere else before that, and nothing is removed until after the folder has been
// flushed. Backups are never renamed, and go by the order in their stamps, since a sync client can
// mix the names and file times of several machines. A slot's lock is the write lock of the file
// that its saves replace, which through a symbolic link is in another folder.
#pragma once

#include "store/slot_metadata.hpp"
#include "store/slot_names.hpp"
#include "store/write_lock.hpp"

#include <stele/save_slots.hpp>

namespace stele::detail {

/// What was last loaded from a slot or saved to it through this folder.
struct KnownSave {
    /// The world's hash; nothing if the slot was empty.
    std::optional<std::uint64_t> world{};
    /// Of the file, if it was saved. That file is known to load.
    std::optional<std::uint64_t> checksum{};
};

/// By stem.
class KnownSaves {
  public:
    void set(const std::string& stem, const KnownSave& save) {
        const std::scoped_lock lock(mutex_);
        saves_[stem] = save;
    }
    [[nodiscard]] std::optional<KnownSave> find(const std::string& stem) {
        const std::scoped_lock lock(mutex_);
        const auto found = saves_.find(stem);
        return found == saves_.end() ? std::nullopt : std::optional(found->second);
    }

  private:
    std::mutex mutex_;
    std::map<std::string, KnownSave> saves_;
};

struct SlotBackup {
    FileSystem::Entry entry;
    /// The one in its name.
    std::uint64_t number = 0;
    /// That of its stamp, or 0 if it has none.
    std::uint64_t order = 0;
    /// Its header could not be read but may be sound, so `order` is a guess.
    bool unread = false;
};

class SlotFolder {
  public:
    SlotFolder(Path folder, const SlotOptions& options);

    /// The same folder, with `jobs` in place of `FileOptions::jobs`.
    [[nodiscard]] SlotFolder with_jobs(JobSystem* jobs) const;
    [[nodiscard]] Path path(std::string_view slot) const;

    // slot_save.cpp. The snapshot's metadata has the thumbnail.
    Result<void> save(std::string_view slot, const Snapshot& snapshot) const;

    Result<LoadedSlot> load(std::string_view slot) const;
    Result<LoadedSlot> load_file(const Path& file) const;
    Result<void> remove(std::string_view slot) const;
    Result<void> remove_file(const Path& file) const;

    // slot_list.cpp
    Result<std::vector<SlotInfo>> list() const;
    Result<SlotInfo> peek_file(const Path& file) const;

  private:
    class Save;

    [[nodiscard]] Path in_folder(const std::string& name) const {
        return folder_ / utf8_path(name);
    }
    /// The slot's files, the locks and temporary files, and the files that have one of the `names`.
    Result<std::vector<FileSystem::Entry>> entries_for(std::string_view slot,
                                                       std::vector<std::string> names = {}) const;
    /// All of them.
    Result<FolderFiles> sorted_files() const;
    /// Enough of them to tell what a name stands for: only if that may be a save outside any slot,
    /// all of them. It can clear what crashes have left on the way.
    Result<FolderFiles> files_for(std::string_view name, bool clear_stale) const;
    /// An error unless the file is in the folder.
    Result<FileSystem::Entry> entry_of_file(const Path& file) const;
    /// Nothing in a folder that is missing, full or read-only, where nobody can be saving.
    Result<std::optional<WriteLock>> lock_if_possible(const Path& file) const;
    Result<LoadedSlot> read(const Path& file) const;
    Result<LoadedSlot> read_slot(std::string_view slot) const;
    void note_loaded(const std::string& stem, const Snapshot& snapshot) const;
    Result<void> remove_for_good(const Path& file) const;

    // slot_list.cpp
    Result<std::optional<SaveStamp>> read_stamp(const Path& file) const;
    /// The newest first.
    [[nodiscard]] std::vector<SlotBackup> backups_in_order(const SlotFiles& found) const;
    /// Its `name` is only what the file's metadata has.
    [[nodiscard]] SlotInfo describe_file(const FileSystem::Entry& entry) const;
    [[nodiscard]] SlotInfo describe_slot(const std::string& stem, const SlotFiles& found) const;
    /// Nothing unless the file is among the `others`, and is a save.
    [[nodiscard]] std::optional<SlotInfo> describe_other(const FolderFiles& all,
                                                         const std::string& name) const;
    /// Even to look at a database that is in use would drop this process's locks on it.
    [[nodiscard]] bool may_be_locked(const FolderFiles& all, const std::string& name) const;
    /// The save outside any slot that a list gives this name.
    [[nodiscard]] std::optional<Path> other_save(const FolderFiles& all,
                                                 std::string_view name) const;

    Path folder_;
    SlotOptions options_;
    FileSystem& files_;
    /// Shared by copies.
    std::shared_ptr<KnownSaves> known_ = std::make_shared<KnownSaves>();
};

/// Whether the file is known to hold no world. It may hold one after any other error.
inline bool is_damage(const Error& error) {
    return error.code() == ErrorCode::damaged || error.code() == ErrorCode::foreign ||
           error.code() == ErrorCode::invalid;
}

inline bool is_damaged_or_gone(const Error& error) {
    return is_damage(error) || error.code() == ErrorCode::not_found;
}

} // namespace stele::detail
