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

/// All that saving and loading ask of a file system. Implement it for a console's storage, an
/// archive or a cloud service.
///
/// A missing file or folder is `ErrorCode::not_found`, and any other failure `ErrorCode::io`. The
/// caller adds the file's name to the message. Calls can come from several threads at once.
class FileSystem {
  public:
    using Path = std::filesystem::path;

    class Input {
      public:
        virtual ~Input() = default;
        /// 0 if it is not known.
        [[nodiscard]] virtual std::uint64_t size() const = 0;
        /// Returns how many bytes it gave, which is 0 only at the end.
        virtual Result<std::size_t> read(std::span<std::byte> into) = 0;
    };

    class Output {
      public:
        virtual ~Output() = default;
        /// Returns how many bytes it took, which may be fewer than all.
        virtual Result<std::size_t> write(std::span<const std::byte> bytes) = 0;
        /// Makes what was written survive a power cut.
        virtual Result<void> flush() = 0;
        /// Not called after a failure.
        virtual Result<void> close() = 0;
    };

    /// Held until it is destroyed.
    class Lock {
      public:
        virtual ~Lock() = default;
    };

    struct Entry {
        /// Without the folder, in UTF-8.
        std::string name;
        std::uint64_t size = 0;
        std::chrono::system_clock::time_point modified{};
    };

    FileSystem() = default;
    FileSystem(const FileSystem&) = delete;
    FileSystem& operator=(const FileSystem&) = delete;
    virtual ~FileSystem();

    virtual Result<std::unique_ptr<Input>> open(const Path& file) = 0;
    /// `file` does not exist. It is going to replace `like`, whose permissions it may take.
    virtual Result<std::unique_ptr<Output>> create(const Path& file, const Path& like) = 0;
    /// Within one folder. If `to` exists, it must be replaced in one step.
    virtual Result<void> rename(const Path& from, const Path& to) = 0;
    virtual Result<void> remove(const Path& file) = 0;
    /// Its files, in any order.
    virtual Result<std::vector<Entry>> list(const Path& folder) = 0;
    /// With its parents. One that exists is no failure.
    virtual Result<void> make_folder(const Path& folder) = 0;
    /// Makes the renames and removals in it survive a power cut.
    virtual Result<void> flush_folder(const Path& folder) = 0;

    // The rest can be left as they are.

    /// `ErrorCode::busy` while someone else holds the lock of this name. This one keeps out only
    /// the other users of the same object.
    virtual Result<std::unique_ptr<Lock>> try_lock(const Path& name);
    /// What `list` has for one file. This one lists the file's folder.
    virtual Result<Entry> examine(const Path& file);
    /// Like `list`, but it can leave out the files that match none of the `patterns`. Each is a
    /// whole name, or the start of one and then `*`. This one leaves out nothing.
    virtual Result<std::vector<Entry>> list_matching(const Path& folder,
                                                     std::span<const std::string> patterns);
    /// Gives a file a second name, if that is cheaper than a copy. This one says no.
    virtual bool link(const Path& from, const Path& to);
    /// The file that a save to `path` should replace, or why it must not. This one gives `path`.
    virtual Result<Path> destination(const Path& path);

  private:
    class OwnLock;
    std::mutex mutex_;
    std::set<Path> locked_;
};

/// The operating system's. It follows symbolic links, keeps permissions, and locks across
/// processes.
[[nodiscard]] FileSystem& native_file_system();

/// The path that this UTF-8 text names. On Windows, a path that is made from a `std::string` takes
/// it in some other encoding.
[[nodiscard]] std::filesystem::path utf8_path(std::string_view text);

} // namespace stele
