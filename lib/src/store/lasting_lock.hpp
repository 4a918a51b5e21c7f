#pragma once

#include <cstdint>
#include <filesystem>

namespace stele::detail {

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
#ifndef _WIN32
    int descriptor_ = -1;
#endif
};

} // namespace stele::detail
