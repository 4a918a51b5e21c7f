#include "store/lasting_lock.hpp"

#ifdef _WIN32

#ifndef NOMINMAX
#define NOMINMAX
#endif
#include <windows.h>

namespace stele::detail {
namespace {

/// Past the end of any file, since a locked byte cannot be read.
OVERLAPPED claimed_byte() {
    OVERLAPPED place{};
    place.OffsetHigh = 0x4000'0000;
    return place;
}

} // namespace

LastingLock::~LastingLock() {
    release();
    if (handle_ != -1) ::CloseHandle(reinterpret_cast<HANDLE>(handle_));
}

void LastingLock::share(const std::filesystem::path&, std::int32_t, std::int32_t) {}

bool LastingLock::claim(const std::filesystem::path& path) {
    if (handle_ != -1) return true;
    HANDLE file = ::CreateFileW(path.c_str(), GENERIC_READ,
                                FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, nullptr,
                                OPEN_EXISTING, 0, nullptr);
    if (file == INVALID_HANDLE_VALUE) return true;
    OVERLAPPED place = claimed_byte();
    if (::LockFileEx(file, LOCKFILE_EXCLUSIVE_LOCK | LOCKFILE_FAIL_IMMEDIATELY, 0, 1, 0, &place)) {
        handle_ = reinterpret_cast<std::intptr_t>(file);
        return true;
    }
    const bool taken = ::GetLastError() == ERROR_LOCK_VIOLATION;
    ::CloseHandle(file);
    return !taken;
}

void LastingLock::release() const {
    OVERLAPPED place = claimed_byte();
    if (handle_ != -1) ::UnlockFileEx(reinterpret_cast<HANDLE>(handle_), 0, 1, 0, &place);
}

} // namespace stele::detail

#else

#include "store/held_files.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <mutex>
#include <vector>

namespace stele::detail {
namespace {

/// The first after those that SQLite locks.
constexpr off_t claimed_byte = 0x4000'0200;

/// 0, or the error.
int set_lock(int descriptor, int command, short type, off_t first, off_t size) {
    struct flock range {};
    range.l_type = type;
    range.l_whence = SEEK_SET;
    range.l_start = first;
    range.l_len = size;
    return ::fcntl(descriptor, command, &range) == 0 ? 0 : errno;
}

/// `EINVAL` on a system that has none.
int set_lasting_lock([[maybe_unused]] int descriptor, [[maybe_unused]] short type,
                     [[maybe_unused]] off_t first, [[maybe_unused]] off_t size) {
#ifdef F_OFD_SETLK
    return set_lock(descriptor, F_OFD_SETLK, type, first, size);
#else
    return EINVAL;
#endif
}

bool is_taken(int error) { return error == EAGAIN || error == EACCES; }

/// The claims that are POSIX locks, which do not bind the process that has them.
class OwnClaims {
  public:
    bool add(int descriptor) {
        struct stat file {};
        if (::fstat(descriptor, &file) != 0) return true;
        const std::scoped_lock lock(mutex_);
        const auto found = std::ranges::find_if(claims_, [&](const Claim& claim) {
            return claim.device == file.st_dev && claim.inode == file.st_ino &&
                   claim.process == ::getpid();
        });
        if (found != claims_.end() && found->descriptor != descriptor) return false;
        if (is_taken(set_lock(descriptor, F_SETLK, F_WRLCK, claimed_byte, 1))) return false;
        if (found == claims_.end()) {
            claims_.push_back({descriptor, file.st_dev, file.st_ino, ::getpid()});
        }
        return true;
    }

    void remove(int descriptor) {
        const std::scoped_lock lock(mutex_);
        const auto is_it = [&](const Claim& claim) { return claim.descriptor == descriptor; };
        if (std::erase_if(claims_, is_it) != 0) {
            set_lock(descriptor, F_SETLK, F_UNLCK, claimed_byte, 1);
        }
    }

  private:
    struct Claim {
        int descriptor;
        dev_t device;
        ino_t inode;
        pid_t process;
    };

    std::mutex mutex_;
    std::vector<Claim> claims_;
};

OwnClaims& own_claims() {
    // Never destroyed: a journal that a global holds is closed after the end of `main`.
    static auto* const claims = new OwnClaims;
    return *claims;
}

} // namespace

LastingLock::~LastingLock() {
    release();
    if (handle_ >= 0) release_descriptor(static_cast<int>(handle_));
}

void LastingLock::share(const std::filesystem::path& path, std::int32_t first, std::int32_t size) {
    if (handle_ < 0) handle_ = open_descriptor(path, O_RDONLY);
    if (handle_ >= 0) set_lasting_lock(static_cast<int>(handle_), F_RDLCK, first, size);
}

bool LastingLock::claim(const std::filesystem::path& path) {
    if (handle_ < 0) handle_ = open_descriptor(path, O_RDWR);
    if (handle_ < 0) return true;
    const auto descriptor = static_cast<int>(handle_);
    const int error = set_lasting_lock(descriptor, F_WRLCK, claimed_byte, 1);
    return error == EINVAL ? own_claims().add(descriptor) : !is_taken(error);
}

void LastingLock::release() const {
    if (handle_ < 0) return;
    const auto descriptor = static_cast<int>(handle_);
    if (set_lasting_lock(descriptor, F_UNLCK, 0, 0) == EINVAL) own_claims().remove(descriptor);
}

} // namespace stele::detail

#endif
