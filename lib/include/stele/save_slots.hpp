/// @file
/// Named saves with backups.
#pragma once

#include <stele/pending.hpp>
#include <stele/store.hpp>

namespace stele {

/// Settings for `SaveSlots`.
struct SlotOptions {
    /// The number of earlier saves that each save slot keeps.
    std::size_t backups = 2;
    FileOptions files{};
};

/// What a load menu needs to show a save slot, or any other save in the folder.
struct SlotInfo : Summary {
    /// The name to pass to `SaveSlots::load` and `SaveSlots::remove`.
    std::string name;
    std::vector<std::byte> thumbnail;
    /// The error from reading the header of the save slot's own file, if any. If that file is
    /// damaged, the other members describe the newest backup with a good header.
    std::optional<Error> problem;
    /// The file that the other members describe. It is empty if there is no such file.
    std::filesystem::path file;
    /// The size of that file.
    std::uint64_t bytes = 0;
    /// When the game was saved. For a file that does not record this, it is the file's modification
    /// time.
    std::chrono::system_clock::time_point modified{};
    /// The save slot's backups, newest first.
    std::vector<std::filesystem::path> backups;
    /// Saves that were set aside because rotating the backups would have lost them, such as saves
    /// from other versions of the game. They stay until you remove them or the save slot.
    std::vector<std::filesystem::path> kept;
};

/// The result of loading a save slot.
struct LoadedSlot {
    /// The saved world, with the game's metadata.
    Snapshot snapshot;
    std::vector<std::byte> thumbnail;
    /// The file that was loaded, which may be a backup.
    std::filesystem::path file;
    /// If a backup was loaded, the error from the save slot's own file. Tell the player about it.
    std::optional<Error> damage;
};

/// A folder of named saves, called save slots, each with backups. A name can contain any bytes.
///
/// Any thread can call any function. Calls on one save slot take effect in the order in which they
/// were made, whether or not they run in the background.
class SaveSlots {
  public:
    /// A picture for the load menu, in any format. stele only stores the bytes.
    using Thumbnail = std::span<const std::byte>;

    /// The folder need not exist. The first save creates it.
    explicit SaveSlots(std::filesystem::path folder, const SlotOptions& options = {});
    SaveSlots(SaveSlots&&) noexcept;
    SaveSlots& operator=(SaveSlots&&) noexcept;
    /// Waits for the background work to finish. A background failure that nobody has asked about is
    /// printed to standard error. Call `finish` first to get it as a result.
    ~SaveSlots();

    /// Saves a world to a save slot. Whatever fails, the save slot holds either the old world or
    /// the new one. Metadata keys that start with `stele.` are reserved for the library.
    Result<void> save(std::string_view slot, ConstWorldRef world, Metadata metadata = {},
                      Thumbnail thumbnail = {});
    /// Saves a snapshot and its metadata, with the same guarantee as saving a world.
    Result<void> save(std::string_view slot, const Snapshot& snapshot, Thumbnail thumbnail = {});

    /// Reads a save slot. If its file is damaged or missing, this reads the newest good backup and
    /// sets `LoadedSlot::damage`. It never changes a save.
    Result<LoadedSlot> load(std::string_view slot);
    /// Reads a save slot in the same way, and restores it into `world`. If the restore fails, the
    /// call returns that error and does not try a backup.
    Result<LoadedSlot> load(std::string_view slot, WorldRef world, RestoreOptions options = {});

    /// Deletes a save slot with its backups and kept files. Fails with `ErrorCode::not_found` if
    /// the save slot is empty.
    Result<void> remove(std::string_view slot);

    /// @name Single files
    /// These functions take one file in the folder, such as a backup or a kept file from `list`.
    /// The path can be relative or absolute.
    /// @{

    /// Describes one file. The result has no `problem`, `backups` or `kept`.
    Result<SlotInfo> peek_file(const std::filesystem::path& file) const;
    /// Reads one file, and never falls back to another.
    Result<LoadedSlot> load_file(const std::filesystem::path& file);
    /// Reads one file, and restores it into `world`.
    Result<LoadedSlot> load_file(const std::filesystem::path& file, WorldRef world,
                                 RestoreOptions options = {});
    /// Deletes one file. It refuses a save slot's own file, and any file that is not a save.
    Result<void> remove_file(const std::filesystem::path& file);
    /// @}

    /// Lists the save slots and all other saves in the folder, sorted by name. It reads only the
    /// files' headers, and does not wait for background work.
    Result<std::vector<SlotInfo>> list() const;
    /// Returns the path of the save slot's own file, whether or not the file exists.
    [[nodiscard]] std::filesystem::path path(std::string_view slot) const;

    /// Takes a snapshot on the calling thread, and saves it on a background thread. If the latest
    /// request for this save slot is a save that has not started, the new save replaces it, and
    /// both calls get the new save's result.
    Pending<void> save_in_background(std::string_view slot, ConstWorldRef world,
                                     Metadata metadata = {}, Thumbnail thumbnail = {});
    /// Saves an existing snapshot on a background thread, in the same way.
    Pending<void> save_in_background(std::string_view slot, const Snapshot& snapshot,
                                     Thumbnail thumbnail = {});
    /// Reads a save slot as `load` does, on a background thread. Pass the resulting snapshot to
    /// `World::restore`.
    [[nodiscard]] Pending<LoadedSlot> load_in_background(std::string_view slot);
    /// Deletes a save slot as `remove` does, on a background thread.
    Pending<void> remove_in_background(std::string_view slot);

    /// Waits until all background work is done. Returns the first failure of a background save or
    /// removal since the last call.
    Result<void> finish();

  private:
    struct Parts;
    [[nodiscard]] Parts& parts() const;

    std::unique_ptr<Parts> parts_;
};

} // namespace stele
