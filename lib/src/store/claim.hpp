// The right to replace one file.
//
// Each file has one lock and one temporary file, both named for a hash of its own name. Only the
// holder of the lock touches the temporary file, so one that it finds there is left from a crash.
// A file gets its name only once it is whole and flushed.
#pragma once

#include "store/files.hpp"

namespace stele::detail {

Result<void> write_all(FileSystem::Output& file, ByteView bytes);

class Claim {
  public:
    static Result<Claim> take(FileSystem& files, const Path& file, std::chrono::milliseconds wait);

    /// Replaces the file in one step, or leaves it. The folder has yet to be flushed.
    Result<void> replace(std::span<const ByteView> pieces) const;
    /// The same with what `make` writes, and flushes, at the path that it is given.
    Result<void> replace_with(FunctionRef<Result<void>(const Path&)> make) const;
    /// The same for `to`, in the same folder, with a copy of `from`.
    Result<void> duplicate(const Path& from, const Path& to) const;
    /// After `replace`.
    Result<void> flush_folder() const;
    /// Clears what crashes left of claims on other files in the folder.
    void clear_stale(std::span<const FileSystem::Entry> entries) const;
    void clear_own() const { (void)files_->remove(temporary_); }

  private:
    Claim(FileSystem& files, Path file, Path temporary, std::unique_ptr<FileSystem::Lock> lock)
        : files_(&files), file_(std::move(file)), temporary_(std::move(temporary)),
          lock_(std::move(lock)) {}

    Result<void> write_temporary(FunctionRef<Result<void>(FileSystem::Output&)> fill) const;
    /// Gives the temporary file its name if it was `written`, and clears it after any failure.
    Result<void> settle(Result<void> written, const Path& name) const;

    FileSystem* files_;
    Path file_;
    Path temporary_;
    std::unique_ptr<FileSystem::Lock> lock_;
};

} // namespace stele::detail
