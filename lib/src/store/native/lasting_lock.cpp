#include "store/lasting_lock.hpp"

#ifdef _WIN32

// There a lock belongs to its handle, so SQLite's own lasts.
stele::detail::LastingLock::~LastingLock() = default;
void stele::detail::LastingLock::hold(const std::filesystem::path&, std::int32_t, std::int32_t) {}
void stele::detail::LastingLock::release() const {}

#else

#include <fcntl.h>
#include <unistd.h>

namespace stele::detail {
namespace {

void set_lasting_lock([[maybe_unused]] int descriptor, [[maybe_unused]] short type,
                      [[maybe_unused]] off_t first, [[maybe_unused]] off_t size) {
#ifdef F_OFD_SETLK
    struct flock range {};
    range.l_type = type;
    range.l_whence = SEEK_SET;
    range.l_start = first;
    range.l_len = size;
    if (descriptor >= 0) (void)::fcntl(descriptor, F_OFD_SETLK, &range);
#endif
}

} // namespace

LastingLock::~LastingLock() {
    if (descriptor_ >= 0) ::close(descriptor_);
}

void LastingLock::hold(const std::filesystem::path& path, std::int32_t first, std::int32_t size) {
    if (descriptor_ < 0) descriptor_ = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
    set_lasting_lock(descriptor_, F_RDLCK, first, size);
}

void LastingLock::release() const { set_lasting_lock(descriptor_, F_UNLCK, 0, 0); }

} // namespace stele::detail

#endif
