/// @file
/// The interface through which saves reach storage.
#pragma once

#include <stele/result.hpp>

#include <chrono>
#include <filesystem>
#include <memory>
#include <mutex>
#include <set>
#include <span>
#include <vector>

namespace stele {

/// The file operations that saving and loading need. Implement this interface for a console's
/// storage, an archive or a cloud service, and pass it in `FileOptions::file_system`.
///
/// Return `ErrorCode::not_found` for a missing file or folder, and `ErrorCode::io` for any other
/// failure. stele adds the file's name to the message. It may call the functions from several
/// threads at once.
class FileSystem {
  public:
    using Path = std::filesystem::path;

    /// A file that is open for reading.
    class Input {
      public:
        virtual ~Input() = default;
        /// The size of the file in bytes, or 0 if it is not known.
        [[nodiscard]] virtual std::uint64_t size() const = 0;
        /// Reads the next bytes and returns their number, which is 0 only at the end of the file.
        virtual Result<std::size_t> read(std::span<std::byte> into) = 0;
    };

    /// A new file that is open for writing.
    class Output {
      public:
        virtual ~Output() = default;
        /// Appends bytes and returns how many were written, which may be fewer than were given.
        virtual Result<std::size_t> write(std::span<const std::byte> bytes) = 0;
        /// Makes everything written so far survive a power cut.
        virtual Result<void> flush() = 0;
        /// Closes the file. stele does not call this after a failure.
        virtual Result<void> close() = 0;
    };

    /// A lock from `try_lock`, which is held until the object is destroyed.
    class Lock {
      public:
        virtual ~Lock() = default;
    };

    /// Describes one file in a folder.
    struct Entry {
        /// The file's name in UTF-8, without the folder.
        std::string name;
        std::uint64_t size = 0;
        std::chrono::system_clock::time_point modified{};
    };

    FileSystem() = default;
    FileSystem(const FileSystem&) = delete;
    FileSystem& operator=(const FileSystem&) = delete;
    virtual ~FileSystem();

    virtual Result<std::unique_ptr<Input>> open(const Path& file) = 0;
    /// Creates `file`, which does not exist yet. It will later replace the file `like`, so it may
    /// copy that file's permissions.
    virtual Result<std::unique_ptr<Output>> create(const Path& file, const Path& like) = 0;
    /// Renames a file within one folder. If `to` exists, it must be replaced atomically.
    virtual Result<void> rename(const Path& from, const Path& to) = 0;
    virtual Result<void> remove(const Path& file) = 0;
    /// Returns the files in a folder, in any order.
    virtual Result<std::vector<Entry>> list(const Path& folder) = 0;
    /// Creates a folder and any missing parents. It succeeds if the folder already exists.
    virtual Result<void> make_folder(const Path& folder) = 0;
    /// Makes the renames and removals in a folder survive a power cut.
    virtual Result<void> flush_folder(const Path& folder) = 0;

    /// @name Optional functions
    /// These functions have default implementations, so you need not override them.
    /// @{

    /// Takes the lock with this name, or fails with `ErrorCode::busy` if someone else holds it. The
    /// default excludes only other users of the same `FileSystem` object.
    virtual Result<std::unique_ptr<Lock>> try_lock(const Path& name);
    /// Returns the entry that `list` would return for one file. The default lists the file's whole
    /// folder.
    virtual Result<Entry> examine(const Path& file);
    /// Like `list`, but may omit the files that match none of the `patterns`. A pattern is a whole
    /// name, or a prefix followed by `*`. The default omits nothing.
    virtual Result<std::vector<Entry>> list_matching(const Path& folder,
                                                     std::span<const std::string> patterns);
    /// Gives a file a second name, if that is cheaper than a copy, and returns whether it did. The
    /// default returns false.
    virtual bool link(const Path& from, const Path& to);
    /// Returns the file that a save to `path` should replace, or an error if the save must not
    /// happen. The default returns `path`.
    virtual Result<Path> destination(const Path& path);
    /// @}

  private:
    class OwnLock;
    std::mutex mutex_;
    std::set<Path> locked_;
};

/// Returns the operating system's file system. It follows symbolic links and keeps permissions, and
/// its locks work across processes.
[[nodiscard]] FileSystem& native_file_system();

/// Makes a path from UTF-8 text. On Windows, a path that is constructed directly from a
/// `std::string` assumes a different encoding.
[[nodiscard]] std::filesystem::path utf8_path(std::string_view text);

} // namespace stele
