#include "store/files.hpp"

#include <stele/text.hpp>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <utility>

namespace stele::detail {
namespace {

namespace fs = std::filesystem;

Error system_error(std::string_view action, int number = errno) {
    return {ErrorCode::io, cat("cannot ", action, ": ", std::generic_category().message(number))};
}

class Descriptor {
  public:
    explicit Descriptor(int number) : number_(number) {}
    Descriptor(const Descriptor&) = delete;
    Descriptor& operator=(const Descriptor&) = delete;
    ~Descriptor() {
        if (number_ >= 0) ::close(number_);
    }

    [[nodiscard]] int get() const { return number_; }
    bool close() { return ::close(std::exchange(number_, -1)) == 0; }

  private:
    int number_;
};

bool flush(int descriptor) {
#ifdef F_FULLFSYNC
    // On macOS, fsync stops at the drive's cache.
    if (::fcntl(descriptor, F_FULLFSYNC) == 0) return true;
#endif
    return ::fsync(descriptor) == 0;
}

Result<void> write_all(Descriptor& file, ByteView bytes) {
    while (!bytes.empty()) {
        const ssize_t written = ::write(file.get(), bytes.data(), bytes.size());
        if (written < 0 && errno != EINTR) return system_error("write");
        bytes = bytes.subspan(written < 0 ? 0 : static_cast<std::size_t>(written));
    }
    if (!flush(file.get()) || !file.close()) return system_error("write");
    return {};
}

/// Also a link whose target does not exist yet.
Result<fs::path> follow_links(fs::path path) {
    std::error_code error;
    for (int hops = 0; fs::is_symlink(path, error); ++hops) {
        if (hops == 40) return system_error("write", ELOOP);
        path = path.parent_path() / fs::read_symlink(path, error);
        if (error) return system_error("write", error.value());
    }
    return path;
}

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

void LastingLock::hold(const fs::path& path, std::int32_t first, std::int32_t size) {
    if (descriptor_ < 0) descriptor_ = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
    set_lasting_lock(descriptor_, F_RDLCK, first, size);
}

void LastingLock::release() const { set_lasting_lock(descriptor_, F_UNLCK, 0, 0); }

Error in_file(const fs::path& path, const Error& error) {
    return error.within(printable(path.native()));
}

Result<Bytes> read_file(const fs::path& path, std::size_t limit) {
    const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
    if (file.get() < 0) {
        return errno == ENOENT ? Error(ErrorCode::not_found, "no such file") : system_error("read");
    }
    struct stat status {};
    const std::size_t expected =
        ::fstat(file.get(), &status) == 0 ? static_cast<std::size_t>(status.st_size) : 0;
    Bytes bytes;
    std::size_t done = 0;
    while (done < limit) {
        if (done == bytes.size()) {
            bytes.resize(std::min(limit, std::max({expected + 1, done * 2, std::size_t{4096}})));
        }
        const ssize_t got = ::read(file.get(), bytes.data() + done, bytes.size() - done);
        if (got == 0) break;
        if (got < 0 && errno != EINTR) return system_error("read");
        done += got < 0 ? 0 : static_cast<std::size_t>(got);
    }
    bytes.resize(done);
    return bytes;
}

Result<void> replace_file(const fs::path& path, ByteView bytes) {
    struct stat old {};
    const bool exists = ::stat(path.c_str(), &old) == 0;
    if (exists && !S_ISREG(old.st_mode)) {
        return Error(ErrorCode::io, "cannot replace it: it is not a regular file");
    }
    if (exists && ::access(path.c_str(), W_OK) != 0) return system_error("write");
    const Result<fs::path> target = follow_links(path);
    STELE_TRY(target);
    const fs::path folder = target->has_parent_path() ? target->parent_path() : ".";

    fs::path temporary;
    int opened = -1;
    for (unsigned attempt = 0; opened < 0; ++attempt) {
        temporary = folder / cat(".stele-", ::getpid(), "-", attempt, ".tmp");
        opened = ::open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                        exists ? 0600 : 0666);
        if (opened < 0 && errno != EEXIST) return system_error("write");
    }
    Descriptor file(opened);
    // Some file systems have no permissions to set, and that is no reason to lose a save.
    if (exists) (void)::fchmod(file.get(), old.st_mode & 0777);
    Result<void> outcome = write_all(file, bytes);
    if (outcome && ::rename(temporary.c_str(), target->c_str()) != 0) {
        outcome = system_error("replace it");
    }
    if (!outcome) {
        ::unlink(temporary.c_str());
        return outcome;
    }
    const Descriptor directory(::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    if (directory.get() >= 0 && !flush(directory.get()) && errno != EINVAL) {
        return system_error("flush its folder, so a power cut could bring the old file back");
    }
    return {};
}

} // namespace stele::detail
