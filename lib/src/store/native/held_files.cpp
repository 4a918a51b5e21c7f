#include "store/held_files.hpp"

#ifdef _WIN32

std::shared_ptr<const void> stele::detail::hold_database_file(const std::filesystem::path&) {
    return nullptr;
}

#else

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <list>
#include <mutex>
#include <optional>
#include <vector>

namespace stele::detail {
namespace {

using FileId = std::pair<dev_t, ino_t>;

std::optional<FileId> id_of(const std::filesystem::path& path) {
    struct stat status {};
    if (::stat(path.c_str(), &status) != 0) return std::nullopt;
    return FileId(status.st_dev, status.st_ino);
}

struct Held {
    std::optional<FileId> file;
    /// By its name, since it comes and goes.
    std::filesystem::path index;
};

struct Spare {
    int descriptor = -1;
    FileId file;
    /// A child must not use one that it shares with its parent.
    pid_t process = 0;
};

struct HeldFiles {
    std::mutex mutex;
    std::list<Held> held;
    std::vector<Spare> spares;

    [[nodiscard]] bool holds(FileId file) const {
        return std::ranges::any_of(
            held, [&](const Held& one) { return one.file == file || id_of(one.index) == file; });
    }

    void let_go(const Held* gone) {
        const std::scoped_lock lock(mutex);
        held.remove_if([&](const Held& one) { return &one == gone; });
        std::erase_if(spares, [&](const Spare& spare) {
            if (holds(spare.file)) return false;
            ::close(spare.descriptor);
            return true;
        });
    }

    /// -1 if there is none.
    int take_spare(const std::filesystem::path& path, int access) {
        const std::scoped_lock lock(mutex);
        if (spares.empty()) return -1;
        const std::optional<FileId> file = id_of(path);
        const auto found = std::ranges::find_if(spares, [&](const Spare& spare) {
            return spare.file == file && spare.process == ::getpid() &&
                   (::fcntl(spare.descriptor, F_GETFL) & O_ACCMODE) == access;
        });
        if (found == spares.end()) return -1;
        const int descriptor = found->descriptor;
        spares.erase(found);
        ::lseek(descriptor, 0, SEEK_SET);
        return descriptor;
    }
};

HeldFiles& held_files() {
    // Never destroyed: a journal that a global holds is closed after the end of `main`.
    static auto* const files = new HeldFiles;
    return *files;
}

} // namespace

std::shared_ptr<const void> hold_database_file(const std::filesystem::path& path) {
    Held held{id_of(path), path};
    held.index += "-shm";
    HeldFiles& files = held_files();
    std::unique_lock lock(files.mutex);
    const Held* added = &files.held.emplace_back(std::move(held));
    lock.unlock();
    return {added, [](const Held* gone) { held_files().let_go(gone); }};
}

int open_descriptor(const std::filesystem::path& path, int access) {
    const int spare = held_files().take_spare(path, access);
    return spare >= 0 ? spare : ::open(path.c_str(), access | O_CLOEXEC);
}

void release_descriptor(int descriptor) {
    HeldFiles& files = held_files();
    // Held until it is closed, so that no other thread takes its first lock just before.
    const std::scoped_lock lock(files.mutex);
    struct stat status {};
    if (!files.held.empty() && ::fstat(descriptor, &status) == 0 &&
        files.holds({status.st_dev, status.st_ino})) {
        files.spares.push_back({descriptor, {status.st_dev, status.st_ino}, ::getpid()});
    } else {
        ::close(descriptor);
    }
}

} // namespace stele::detail

#endif
