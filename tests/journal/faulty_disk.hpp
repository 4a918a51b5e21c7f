#pragma once

#include <condition_variable>
#include <cstdint>
#include <filesystem>
#include <map>
#include <mutex>
#include <string>
#include <thread>

namespace test::faulty {

enum class Fault : std::uint8_t {
    none,
    /// One operation fails.
    once,
    /// It and all after it fail.
    lasting,
    /// Only writes are counted, and fail from then on.
    full,
    /// Only syncs are counted. From then on all fails; `lose_unsynced` does the rest.
    power_cut,
    /// The process gets `SIGKILL`, half way through the operation if that is a write.
    kill,
};

/// SQLite's default file system while it lives: the real one, with faults. It must outlive every
/// connection that is opened meanwhile.
class FaultyDisk {
  public:
    FaultyDisk();
    FaultyDisk(const FaultyDisk&) = delete;
    FaultyDisk& operator=(const FaultyDisk&) = delete;
    ~FaultyDisk();

    /// Lets `after` operations pass first.
    void plan(Fault fault, std::size_t after = 0);
    /// Whether the fault that was planned last has happened.
    [[nodiscard]] bool struck() const;
    /// How many operations the thread that made this has done.
    [[nodiscard]] std::size_t own_operations() const;
    /// For files that were there before this.
    void take_as_synced(const std::filesystem::path& folder);
    /// Puts each of SQLite's files back as it was when last synced under `Fault::power_cut`.
    void lose_unsynced(const std::filesystem::path& folder) const;

    /// While it is held, other threads wait at their next operation.
    void hold(bool held);
    void wait_for_held_thread();

  private:
    struct Shim;

    mutable std::mutex mutex_;
    std::condition_variable changed_;
    std::thread::id owner_ = std::this_thread::get_id();
    Fault fault_ = Fault::none;
    std::size_t left_ = 0;
    std::size_t own_operations_ = 0;
    bool struck_ = false;
    bool held_ = false;
    bool waiting_ = false;
    /// By inode, which a rename keeps.
    std::map<std::uint64_t, std::string> synced_;
};

} // namespace test::faulty
