// The native file system, everywhere but on Windows.
#ifndef _WIN32

#include "store/files.hpp"
#include "store/held_files.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <utility>

namespace stele {

using namespace detail;

namespace {

namespace fs = std::filesystem;

Error system_error(std::string_view action, int number = errno) {
    return {ErrorCode::io, cat("cannot ", action, ": ", std::generic_category().message(number))};
}

Error missing_or(std::string_view action, int number = errno) {
    return number == ENOENT ? Error(ErrorCode::not_found, "no such file")
                            : system_error(action, number);
}

class Descriptor {
  public:
    explicit Descriptor(int number) : number_(number) {}
    Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
    Descriptor& operator=(Descriptor&&) = delete;
    ~Descriptor() {
        if (number_ >= 0) ::close(number_);
    }

    [[nodiscard]] int get() const { return number_; }
    int release() { return std::exchange(number_, -1); }
    bool close() { return ::close(release()) == 0; }

    [[nodiscard]] bool flush() const {
#ifdef F_FULLFSYNC
        // On macOS, fsync stops at the drive's cache.
        if (::fcntl(number_, F_FULLFSYNC) == 0) return true;
#endif
        return ::fsync(number_) == 0;
    }

  private:
    int number_;
};

/// Repeats a read or write that a signal interrupted.
template <class Call> Result<std::size_t> transfer(std::string_view action, const Call& call) {
    for (;;) {
        const ssize_t count = call();
        if (count >= 0) return static_cast<std::size_t>(count);
        if (errno != EINTR) return system_error(action);
    }
}

class NativeInput : public FileSystem::Input {
  public:
    explicit NativeInput(Descriptor file) : file_(std::move(file)) {}
    ~NativeInput() override { release_descriptor(file_.release()); }

    [[nodiscard]] std::uint64_t size() const override {
        struct stat status {};
        const bool known = ::fstat(file_.get(), &status) == 0 && S_ISREG(status.st_mode);
        return known ? static_cast<std::uint64_t>(status.st_size) : 0;
    }
    Result<std::size_t> read(std::span<std::byte> into) override {
        const std::size_t piece = std::min(into.size(), largest_transfer);
        return transfer("read", [&] { return ::read(file_.get(), into.data(), piece); });
    }

  private:
    Descriptor file_;
};

class NativeOutput : public RewindableOutput {
  public:
    explicit NativeOutput(Descriptor file) : file_(std::move(file)) {}

    Result<std::size_t> write(ByteView bytes) override {
        const std::size_t piece = std::min(bytes.size(), largest_transfer);
        Result<std::size_t> written =
            transfer("write", [&] { return ::write(file_.get(), bytes.data(), piece); });
        if (written) start_flushing(*written);
        return written;
    }
    Result<void> rewind() override {
        return ::lseek(file_.get(), 0, SEEK_SET) == 0 ? Result<void>() : system_error("write");
    }
    Result<void> flush() override { return file_.flush() ? Result<void>() : system_error("write"); }
    Result<void> close() override { return file_.close() ? Result<void>() : system_error("write"); }

  private:
    /// The disk then works while the rest is compressed. It waits for nothing, so `flush` still
    /// reports any failure.
    void start_flushing(std::size_t written) {
        constexpr std::size_t step = std::size_t{1} << 20;
        waiting_ += written;
        if (waiting_ < step) return;
        waiting_ = 0;
#if defined(__linux__) && !defined(__ANDROID__)
        ::sync_file_range(file_.get(), 0, 0, SYNC_FILE_RANGE_WRITE);
#endif
    }

    Descriptor file_;
    std::size_t waiting_ = 0;
};

/// The file goes while it is still locked, so whoever locks it next sees that it has no name.
class NativeLock : public FileSystem::Lock {
  public:
    NativeLock(Descriptor file, fs::path name) : file_(std::move(file)), name_(std::move(name)) {}
    ~NativeLock() override { ::unlink(name_.c_str()); }

  private:
    Descriptor file_;
    fs::path name_;
};

/// Another user's can only be read. That is enough to lock it, except over NFS.
int open_lock(const fs::path& name) {
    constexpr int flags = O_CREAT | O_NOFOLLOW | O_CLOEXEC;
    const int number = ::open(name.c_str(), O_RDWR | flags, 0666);
    return number < 0 && errno == EACCES ? ::open(name.c_str(), O_RDONLY | flags, 0666) : number;
}

bool is_named(const Descriptor& file, const fs::path& name) {
    struct stat held {};
    struct stat named {};
    return ::fstat(file.get(), &held) == 0 && ::lstat(name.c_str(), &named) == 0 &&
           held.st_dev == named.st_dev && held.st_ino == named.st_ino;
}

std::chrono::system_clock::time_point modified(const struct stat& status) {
#ifdef __APPLE__
    const timespec& time = status.st_mtimespec;
#else
    const timespec& time = status.st_mtim;
#endif
    using Clock = std::chrono::system_clock;
    return Clock::from_time_t(time.tv_sec) +
           std::chrono::duration_cast<Clock::duration>(std::chrono::nanoseconds(time.tv_nsec));
}

/// Nothing for a folder, a pipe or a device. A file that cannot be examined has an entry all the
/// same, and fails when it is read.
std::optional<FileSystem::Entry> entry_of(const fs::path& file) {
    struct stat status {};
    if (::stat(file.c_str(), &status) == 0 && !S_ISREG(status.st_mode)) return std::nullopt;
    return FileSystem::Entry{file.filename().native(), static_cast<std::uint64_t>(status.st_size),
                             modified(status)};
}

class NativeFileSystem : public FileSystem {
  public:
    Result<std::unique_ptr<Input>> open(const Path& file) override {
        Descriptor opened(open_descriptor(file, O_RDONLY));
        if (opened.get() < 0) return missing_or("read");
        return std::make_unique<NativeInput>(std::move(opened));
    }

    Result<std::unique_ptr<Output>> create(const Path& file, const Path& like) override {
        struct stat old {};
        const bool exists = ::stat(like.c_str(), &old) == 0;
        Descriptor opened(
            ::open(file.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, exists ? 0600 : 0666));
        if (opened.get() < 0) return system_error("write");
        // Some file systems have no permissions to set, and that is no reason to lose a save.
        if (exists) (void)::fchmod(opened.get(), old.st_mode & 0777);
        return std::make_unique<NativeOutput>(std::move(opened));
    }

    Result<void> rename(const Path& from, const Path& to) override {
        return ::rename(from.c_str(), to.c_str()) == 0 ? Result<void>()
                                                       : system_error("replace it");
    }

    Result<void> remove(const Path& file) override {
        return ::unlink(file.c_str()) == 0 ? Result<void>() : missing_or("remove it");
    }

    Result<std::vector<Entry>> list(const Path& folder) override {
        return list_matching(folder, std::array{std::string("*")});
    }

    // The system has no search by the start of a name, so this reads every name. It examines only
    // the files that match, and makes no path for the rest, as a `directory_iterator` would.
    Result<std::vector<Entry>> list_matching(const Path& folder,
                                             std::span<const std::string> patterns) override {
        const auto close = [](DIR* opened) { ::closedir(opened); };
        const std::unique_ptr<DIR, decltype(close)> names(::opendir(folder.c_str()), close);
        if (names == nullptr) return missing_or("list it");
        std::vector<Entry> entries;
        for (;;) {
            errno = 0;
            const dirent* next = ::readdir(names.get()); // NOLINT(concurrency-mt-unsafe): our own
            if (next == nullptr) break;
            const std::string_view name = next->d_name;
            if (name == "." || name == ".." || !matches_any(name, patterns)) continue;
            if (std::optional<Entry> entry = entry_of(folder / name)) {
                entries.push_back(std::move(*entry));
            }
        }
        if (errno != 0) return system_error("list it");
        return entries;
    }

    Result<Entry> examine(const Path& file) override {
        struct stat status {};
        if (::lstat(file.c_str(), &status) != 0) return missing_or("examine it", errno);
        if (std::optional<Entry> entry = entry_of(file)) return std::move(*entry);
        return Error(ErrorCode::not_found, "no such file");
    }

    Result<void> make_folder(const Path& folder) override {
        std::error_code ignored;
        if (fs::is_directory(folder, ignored)) return {};
        const Path parent = folder_of(folder);
        if (parent != folder) STELE_TRY(make_folder(parent));
        if (::mkdir(folder.c_str(), 0777) != 0) {
            const int number = errno;
            if (!fs::is_directory(folder, ignored)) return system_error("make its folder", number);
        }
        return flush_folder(parent);
    }

    Result<void> flush_folder(const Path& folder) override {
        const Descriptor opened(::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
        // A folder can be writable but not readable, and not every file system flushes folders.
        if (opened.get() < 0 ? errno == EACCES : opened.flush() || errno == EINVAL) return {};
        return system_error("flush its folder");
    }

    Result<std::unique_ptr<Lock>> try_lock(const Path& name) override {
        Descriptor file(open_lock(name));
        if (file.get() < 0) return system_error("write");
        const bool locked = ::flock(file.get(), LOCK_EX | LOCK_NB) == 0;
        if (!locked && errno == EBADF) return system_error("write", EACCES);
        if (!locked && errno != EWOULDBLOCK && errno != EINTR) {
            ::unlink(name.c_str());
            return FileSystem::try_lock(name);
        }
        if (!locked || !is_named(file, name)) return in_use();
        return std::make_unique<NativeLock>(std::move(file), name);
    }

    bool link(const Path& from, const Path& to) override {
        // Through a symbolic link, someone else could go on writing to the file.
        std::error_code ignored;
        return !fs::is_symlink(from, ignored) && ::link(from.c_str(), to.c_str()) == 0;
    }

    Result<Path> destination(const Path& path) override {
        struct stat old {};
        const bool exists = ::stat(path.c_str(), &old) == 0;
        if (exists && !S_ISREG(old.st_mode)) {
            return Error(ErrorCode::io, "cannot replace it: it is not a regular file");
        }
        if (exists && ::access(path.c_str(), W_OK) != 0) return system_error("write");
        // Also a link whose target does not exist yet.
        Path target = path;
        std::error_code error;
        for (int hops = 0; fs::is_symlink(target, error); ++hops) {
            if (hops == 40) return system_error("write", ELOOP);
            target = target.parent_path() / fs::read_symlink(target, error);
            if (error) return system_error("write", error.value());
        }
        return target;
    }
};

} // namespace

std::filesystem::path utf8_path(std::string_view text) { return text; }

FileSystem& native_file_system() {
    // Never destroyed: slots that a global holds finish their saves after the end of `main`.
    static auto* const native = new NativeFileSystem;
    return *native;
}

} // namespace stele

#endif
