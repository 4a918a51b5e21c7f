#include "journal/faulty_disk.hpp"

#include <sqlite3.h>
#include <sys/stat.h>

#include <csignal>
#include <fstream>

namespace test::faulty {

struct FaultyDisk::Shim {
    using Methods = sqlite3_io_methods;
    /// The real file follows it in memory.
    struct File {
        sqlite3_file base;
        std::uint64_t inode;
    };

    static inline FaultyDisk* disk = nullptr;
    static inline sqlite3_vfs* system = nullptr;
    static inline sqlite3_vfs vfs{};

    static File* own(sqlite3_file* file) { return reinterpret_cast<File*>(file); }
    static sqlite3_file* real(sqlite3_file* file) { return &(own(file) + 1)->base; }
    static std::uint64_t inode_of(const char* name) {
        struct stat status {};
        return name != nullptr && stat(name, &status) == 0 ? status.st_ino : 0;
    }

    /// What the operation that would fail with `code` is to return, or 0 to go ahead.
    static int verdict(int code) {
        std::unique_lock lock(disk->mutex_);
        if (std::this_thread::get_id() == disk->owner_) {
            ++disk->own_operations_;
        } else if (disk->held_) {
            disk->waiting_ = true;
            disk->changed_.notify_all();
            disk->changed_.wait(lock, [] { return !disk->held_; });
        }
        const Fault fault = disk->fault_;
        if (fault == Fault::none || (fault == Fault::full && code != SQLITE_IOERR_WRITE)) return 0;
        if (fault == Fault::full) code = SQLITE_FULL;
        if (disk->struck_) return fault == Fault::once ? 0 : code;
        if (fault == Fault::power_cut && code != SQLITE_IOERR_FSYNC) return 0;
        disk->struck_ = disk->left_-- == 0;
        if (disk->struck_ && fault == Fault::kill && code != SQLITE_IOERR_WRITE) raise(SIGKILL);
        return disk->struck_ ? code : 0;
    }

    template <auto Method, class... Rest> static auto pass(sqlite3_file* file, Rest... rest) {
        return (real(file)->pMethods->*Method)(real(file), rest...);
    }
    template <auto Method, int Code, class... Rest>
    static int attempt(sqlite3_file* file, Rest... rest) {
        const int failed = verdict(Code);
        return failed != 0 ? failed : pass<Method>(file, rest...);
    }
    /// Takes effect even when it fails, as closing a descriptor does.
    template <auto Method, int Code, class... Rest>
    static int let_go(sqlite3_file* file, Rest... rest) {
        const int failed = verdict(Code);
        const int status = pass<Method>(file, rest...);
        return failed != 0 ? failed : status;
    }

    static int lock_shared(sqlite3_file* file, int first, int count, int flags) {
        return (flags & SQLITE_SHM_UNLOCK) != 0
                   ? let_go<&Methods::xShmLock, SQLITE_IOERR_SHMLOCK>(file, first, count, flags)
                   : attempt<&Methods::xShmLock, SQLITE_IOERR_SHMLOCK>(file, first, count, flags);
    }

    static int write(sqlite3_file* file, const void* bytes, int size, sqlite3_int64 at) {
        const int failed = verdict(SQLITE_IOERR_WRITE);
        if (failed == 0) return pass<&Methods::xWrite>(file, bytes, size, at);
        pass<&Methods::xWrite>(file, bytes, size / 2, at);
        const std::scoped_lock lock(disk->mutex_);
        if (disk->fault_ == Fault::kill) raise(SIGKILL);
        return failed;
    }

    /// It does not wait for the real disk, since no real power is cut.
    static int sync(sqlite3_file* file, int /*flags*/) {
        if (const int failed = verdict(SQLITE_IOERR_FSYNC)) return failed;
        const std::scoped_lock lock(disk->mutex_);
        if (disk->fault_ != Fault::power_cut) return SQLITE_OK;
        sqlite3_int64 size = 0;
        pass<&Methods::xFileSize>(file, &size);
        std::string& bytes = disk->synced_[own(file)->inode];
        bytes.resize(static_cast<std::size_t>(size));
        return pass<&Methods::xRead>(file, bytes.data(), static_cast<int>(size), 0);
    }

    static int open(sqlite3_vfs*, const char* name, sqlite3_file* file, int flags, int* given) {
        static const Methods methods{2,
                                     let_go<&Methods::xClose, SQLITE_IOERR_CLOSE>,
                                     attempt<&Methods::xRead, SQLITE_IOERR_READ>,
                                     write,
                                     attempt<&Methods::xTruncate, SQLITE_IOERR_TRUNCATE>,
                                     sync,
                                     attempt<&Methods::xFileSize, SQLITE_IOERR_FSTAT>,
                                     attempt<&Methods::xLock, SQLITE_IOERR_LOCK>,
                                     let_go<&Methods::xUnlock, SQLITE_IOERR_UNLOCK>,
                                     attempt<&Methods::xCheckReservedLock, SQLITE_IOERR_LOCK>,
                                     pass<&Methods::xFileControl>,
                                     pass<&Methods::xSectorSize>,
                                     pass<&Methods::xDeviceCharacteristics>,
                                     attempt<&Methods::xShmMap, SQLITE_IOERR_SHMMAP>,
                                     lock_shared,
                                     pass<&Methods::xShmBarrier>,
                                     let_go<&Methods::xShmUnmap, SQLITE_IOERR_SHMMAP>,
                                     nullptr,
                                     nullptr};
        file->pMethods = nullptr;
        if (const int failed = verdict(SQLITE_CANTOPEN)) return failed;
        const bool is_new = inode_of(name) == 0;
        if (const int failed = system->xOpen(system, name, real(file), flags, given)) return failed;
        *own(file) = {{&methods}, inode_of(name)};
        const std::scoped_lock lock(disk->mutex_);
        if (is_new) disk->synced_[own(file)->inode].clear();
        return SQLITE_OK;
    }

    template <auto Method, int Code, class... Rest> static int by_name(sqlite3_vfs*, Rest... rest) {
        const int failed = verdict(Code);
        return failed != 0 ? failed : (system->*Method)(system, rest...);
    }
};

FaultyDisk::FaultyDisk() {
    Shim::disk = this;
    Shim::system = sqlite3_vfs_find(nullptr);
    sqlite3_vfs& vfs = Shim::vfs = *Shim::system;
    vfs.zName = "faulty";
    vfs.szOsFile += static_cast<int>(sizeof(Shim::File));
    vfs.xOpen = Shim::open;
    vfs.xDelete = Shim::by_name<&sqlite3_vfs::xDelete, SQLITE_IOERR_DELETE>;
    vfs.xAccess = Shim::by_name<&sqlite3_vfs::xAccess, SQLITE_IOERR_ACCESS>;
    sqlite3_vfs_register(&vfs, 1);
}

FaultyDisk::~FaultyDisk() {
    sqlite3_vfs_unregister(&Shim::vfs);
    sqlite3_vfs_register(Shim::system, 1);
}

void FaultyDisk::plan(Fault fault, std::size_t after) {
    const std::scoped_lock lock(mutex_);
    fault_ = fault;
    left_ = after;
    struck_ = false;
}

bool FaultyDisk::struck() const {
    const std::scoped_lock lock(mutex_);
    return struck_;
}

std::size_t FaultyDisk::own_operations() const {
    const std::scoped_lock lock(mutex_);
    return own_operations_;
}

void FaultyDisk::take_as_synced(const std::filesystem::path& folder) {
    for (const auto& entry : std::filesystem::directory_iterator(folder)) {
        std::string& bytes = synced_[Shim::inode_of(entry.path().c_str())];
        bytes.resize(static_cast<std::size_t>(entry.file_size()));
        std::ifstream(entry.path(), std::ios::binary)
            .read(bytes.data(), static_cast<std::streamsize>(bytes.size()));
    }
}

void FaultyDisk::lose_unsynced(const std::filesystem::path& folder) const {
    for (const auto& entry : std::filesystem::directory_iterator(folder)) {
        const auto synced = synced_.find(Shim::inode_of(entry.path().c_str()));
        if (synced == synced_.end()) continue;
        std::ofstream(entry.path(), std::ios::binary) << synced->second;
    }
}

void FaultyDisk::hold(bool held) {
    const std::scoped_lock lock(mutex_);
    held_ = held;
    waiting_ = false;
    changed_.notify_all();
}

void FaultyDisk::wait_for_held_thread() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return waiting_; });
}

} // namespace test::faulty
