// All that the library asks of the file system, apart from what SQLite does for a journal. Errors
// here do not name the file: callers add that with `in_file`.
#pragma once

#include "types/support.hpp"

#include <filesystem>

namespace stele::detail {

Error in_file(const std::filesystem::path& path, const Error& error);

/// At most `limit` bytes from the start. It also reads a pipe.
Result<Bytes> read_file(const std::filesystem::path& path, std::size_t limit = SIZE_MAX);

/// Writes a temporary file beside `path`, flushes it, renames it and flushes the folder. A symbolic
/// link is followed, and the old file's permissions are kept.
Result<void> replace_file(const std::filesystem::path& path, ByteView bytes);

/// A shared lock on some bytes of a file that, unlike a POSIX lock, stays when the process closes
/// another descriptor of that file. It does nothing on a system without such locks.
class LastingLock {
  public:
    LastingLock() = default;
    LastingLock(const LastingLock&) = delete;
    LastingLock& operator=(const LastingLock&) = delete;
    /// Closes its descriptor, and so drops the process's POSIX locks on the file.
    ~LastingLock();

    void hold(const std::filesystem::path& path, std::int32_t first, std::int32_t size);
    void release() const;

  private:
    int descriptor_ = -1;
};

} // namespace stele::detail
