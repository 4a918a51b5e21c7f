#pragma once

#include <cstdint>
#include <filesystem>
#include <utility>

namespace stele::detail {

/// A lock on some bytes of a file, under whichever name. Unlike a POSIX lock, it stays when the
/// process closes another descriptor of that file, and it also binds the process's other handles.
class LastingLock {
  public:
    LastingLock() = default;
    LastingLock(LastingLock&& other) noexcept : handle_(std::exchange(other.handle_, -1)) {}
    LastingLock& operator=(LastingLock&&) = delete;
    ~LastingLock();

    /// Repeats a shared lock of SQLite's. It does nothing on a system that has no lasting locks, or
    /// on which all locks last.
    void share(const std::filesystem::path& path, std::int32_t first, std::int32_t size);
    /// Locks a byte that SQLite does not use. False if another holds it.
    ///
    /// A system that has only POSIX locks keeps other processes out just until SQLite next unlocks
    /// the file. So call it again once SQLite has a lock that stays.
    [[nodiscard]] bool claim(const std::filesystem::path& path);
    void release() const;

  private:
    std::intptr_t handle_ = -1;
};

} // namespace stele::detail
