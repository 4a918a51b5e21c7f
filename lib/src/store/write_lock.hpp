// The lock under which one file is replaced.
//
// Each file has one lock and one temporary file, both named for a hash of its own name. Only the
// holder of the lock touches the temporary file, so one that it finds there is left from a crash.
// A file gets its name only once it is whole and flushed.
#pragma once

#include "store/files.hpp"

namespace stele::detail {

Result<void> write_all(FileSystem::Output& file, ByteView bytes);

class WriteLock {
  public:
    using Fill = FunctionRef<Result<void>(FileSystem::Output&)>;

    static Result<WriteLock> take(FileSystem& files, const Path& file,
                                  std::chrono::milliseconds wait);

    /// Replaces the file in one step, or leaves it. The folder has yet to be flushed. The new file
    /// has the permissions of `like`, or else of the old.
    Result<void> replace(std::span<const ByteView> pieces, const Path& like = {}) const;
    /// The same with what `fill` writes.
    Result<void> replace_by(Fill fill, const Path& like = {}) const;
    /// The same with what `make` writes, and flushes, at the path that it is given. That file is
    /// removed after any failure or exception.
    Result<void> replace_with(FunctionRef<Result<void>(const Path&)> make) const;
    /// The same with a copy of `from`.
    Result<void> replace_with_copy(const Path& from) const;
    /// After `replace`.
    Result<void> flush_folder() const;
    /// Judged by the paths alone.
    [[nodiscard]] bool is_in(const Path& folder) const {
        return file_ == folder / file_.filename();
    }
    void remove_temporary() const { (void)files_->remove(temporary_); }

  private:
    WriteLock(FileSystem& files, Path file, Path temporary, std::unique_ptr<FileSystem::Lock> lock)
        : files_(&files), file_(std::move(file)), temporary_(std::move(temporary)),
          lock_(std::move(lock)) {}

    /// It takes the permissions of `like`.
    Result<void> write_temporary(Fill fill, const Path& like) const;

    FileSystem* files_;
    Path file_;
    Path temporary_;
    std::unique_ptr<FileSystem::Lock> lock_;
};

/// For `FileSystem::list_matching`: all locks and temporary files.
inline constexpr std::string_view lock_pattern = ".stele-*";

/// Clears what crashes left of locks and temporary files among a folder's `entries`.
void clear_stale_locks(FileSystem& files, const Path& folder,
                       std::span<const FileSystem::Entry> entries);

} // namespace stele::detail
