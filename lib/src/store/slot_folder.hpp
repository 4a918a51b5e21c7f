// What is done to the files of slots, on whichever thread asks.
//
// A slot's own file is only ever replaced, in one step, by one that is whole and flushed. What it
// held is put somewhere else before that, and nothing is removed until after the folder has been
// flushed. Backups are numbered upwards and never renamed.
#pragma once

#include "store/claim.hpp"
#include "store/slot_names.hpp"

#include <stele/save_slots.hpp>

namespace stele::detail {

// The metadata that a slot keeps for itself.
inline constexpr std::string_view thumbnail_key = "stele.thumbnail";
/// Only where the file's name cannot hold it.
inline constexpr std::string_view slot_name_key = "stele.slot";

/// The checksum of what was last saved to each stem. That file is known to load.
class LastWritten {
  public:
    void set(const std::string& stem, std::uint64_t checksum) {
        const std::scoped_lock lock(mutex_);
        checksums_[stem] = checksum;
    }
    [[nodiscard]] bool is(const std::string& stem, std::uint64_t checksum) {
        const std::scoped_lock lock(mutex_);
        const auto found = checksums_.find(stem);
        return found != checksums_.end() && found->second == checksum;
    }

  private:
    std::mutex mutex_;
    std::map<std::string, std::uint64_t> checksums_;
};

class SlotFolder {
  public:
    SlotFolder(Path folder, const SlotOptions& options);

    [[nodiscard]] Path path(std::string_view slot) const;

    // slot_save.cpp. The snapshot's metadata has the thumbnail.
    Result<void> save(std::string_view slot, const Snapshot& snapshot) const;

    Result<LoadedSlot> load(std::string_view slot) const;
    Result<void> remove(std::string_view slot) const;
    Result<std::vector<SlotInfo>> list() const;

  private:
    class Save;

    /// None when the folder is missing.
    Result<std::vector<FileSystem::Entry>> entries() const;
    Result<SlotFiles> files_of(std::string_view slot) const;
    /// Nothing in a folder that is missing, full or read-only, where nobody can be saving.
    Result<std::optional<Claim>> claim_if_possible(std::string_view slot) const;
    [[nodiscard]] SlotInfo describe(const std::string& stem, const SlotFiles& found) const;

    Path folder_;
    SlotOptions options_;
    FileSystem& files_;
    mutable LastWritten last_written_;
};

/// Whether the file is known to hold no world. It may hold one after any other error.
inline bool is_damage(const Error& error) {
    return error.code() == ErrorCode::damaged || error.code() == ErrorCode::foreign ||
           error.code() == ErrorCode::invalid;
}

} // namespace stele::detail
