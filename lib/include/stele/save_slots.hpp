#pragma once

#include <stele/pending.hpp>
#include <stele/store.hpp>

namespace stele {

struct SlotOptions {
    /// How many earlier saves each slot keeps.
    std::size_t backups = 2;
    FileOptions files{};
};

/// A slot, or another save in the folder, as a load menu shows it.
struct SlotInfo : Summary {
    /// What `load` and `remove` take.
    std::string name;
    std::vector<std::byte> thumbnail;
    /// What is wrong with the header of the slot's own file. If that is damage, the rest is that of
    /// the newest backup that has a good one.
    std::optional<Error> problem;
    /// The file that is described; empty when there is none to describe.
    std::filesystem::path file;
    std::uint64_t bytes = 0;
    /// When it was saved. For a file that does not record that, it is the file system's time.
    std::chrono::system_clock::time_point modified{};
    /// The newest first.
    std::vector<std::filesystem::path> backups;
    /// Saves that the rotation would have lost, such as those of other versions of the game. They
    /// stay until they or the slot are removed.
    std::vector<std::filesystem::path> kept;
};

struct LoadedSlot {
    /// With the game's metadata.
    Snapshot snapshot;
    std::vector<std::byte> thumbnail;
    std::filesystem::path file;
    /// If `file` is a backup: what is wrong with the slot's own file. Tell the player.
    std::optional<Error> damage;
};

/// A folder of named saves. A name can be any bytes. Any thread can call any function, and those on
/// one slot take effect in the order of the calls, in the background or not.
class SaveSlots {
  public:
    using Thumbnail = std::span<const std::byte>;

    /// The first save makes the folder.
    explicit SaveSlots(std::filesystem::path folder, const SlotOptions& options = {});
    SaveSlots(SaveSlots&&) noexcept;
    SaveSlots& operator=(SaveSlots&&) noexcept;
    /// Finishes what waits; call `finish` to learn whether that worked. A failure in the
    /// background that nothing has asked for is printed to standard error.
    ~SaveSlots();

    /// Whatever fails, the slot holds the old world or the new one. Keys of metadata that start
    /// with `stele.` are the library's.
    Result<void> save(std::string_view slot, ConstWorldRef world, Metadata metadata = {},
                      Thumbnail thumbnail = {});
    Result<void> save(std::string_view slot, const Snapshot& snapshot, Thumbnail thumbnail = {});

    /// Falls back to the newest good backup if the slot's file is damaged or gone. It changes no
    /// save.
    Result<LoadedSlot> load(std::string_view slot);
    /// The same, and restores it. A failure of that is never a reason to fall back.
    Result<LoadedSlot> load(std::string_view slot, WorldRef world, RestoreOptions options = {});

    /// With its backups and kept files. An empty slot is `ErrorCode::not_found`.
    Result<void> remove(std::string_view slot);

    // These take one file of the folder, such as a backup or a kept file that `list` gave. Its
    // path can be relative or absolute.

    /// It has no `problem`, `backups` or `kept`.
    Result<SlotInfo> peek_file(const std::filesystem::path& file) const;
    /// It never falls back to another file.
    Result<LoadedSlot> load_file(const std::filesystem::path& file);
    Result<LoadedSlot> load_file(const std::filesystem::path& file, WorldRef world,
                                 RestoreOptions options = {});
    /// It refuses a slot's own file, and a file that is no save.
    Result<void> remove_file(const std::filesystem::path& file);

    /// The slots and all other saves in the folder, by name. It reads only headers, and does not
    /// wait for the background.
    Result<std::vector<SlotInfo>> list() const;
    /// Where the slot's own file is or would be.
    [[nodiscard]] std::filesystem::path path(std::string_view slot) const;

    /// Only the capture runs on the calling thread. If the slot's last request is a save that has
    /// not started, this takes its place, and both get this one's outcome.
    Pending<void> save_in_background(std::string_view slot, ConstWorldRef world,
                                     Metadata metadata = {}, Thumbnail thumbnail = {});
    Pending<void> save_in_background(std::string_view slot, const Snapshot& snapshot,
                                     Thumbnail thumbnail = {});
    [[nodiscard]] Pending<LoadedSlot> load_in_background(std::string_view slot);
    Pending<void> remove_in_background(std::string_view slot);

    /// Waits until the background has nothing left to do. Returns the first failure of a save or a
    /// removal there since the last call.
    Result<void> finish();

  private:
    struct Parts;
    [[nodiscard]] Parts& parts() const;

    std::unique_ptr<Parts> parts_;
};

} // namespace stele
