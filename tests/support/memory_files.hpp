// A file system in memory that can fail, and that knows what a power cut could leave.
//
// A file's bytes last once it is flushed, and a name once its folder is. Of the changes to names
// since then, any subset may have reached the disk.
#pragma once

#include <stele/file_system.hpp>

#include <functional>
#include <map>

namespace test {

enum class Fault : std::uint8_t {
    error,
    /// The operation happens, and is reported as failed.
    false_error,
    /// A read or write moves half of its bytes and says so.
    short_transfer,
    /// A write takes half of its bytes. From then on, all that needs room fails.
    full_disk,
    /// From then on, nothing happens.
    power_cut,
};

/// The bytes of each file, by its path.
using Disk = std::map<std::filesystem::path, std::string>;

class MemoryFiles : public stele::FileSystem {
  public:
    template <class T> using Result = stele::Result<T>;

    explicit MemoryFiles(const Disk& disk = {}, bool links = false);

    /// Called before each operation with its name, under no lock, so it can wait or throw.
    std::function<void(std::string_view, const Path&)> before;

    /// Operations are counted from 0.
    void fail_at(std::size_t operation, Fault fault);
    void stop_failing();
    [[nodiscard]] std::size_t operations() const;
    [[nodiscard]] std::size_t bytes_read() const;

    [[nodiscard]] Disk disk() const;
    /// All that a power cut now could leave, with unflushed bytes dropped or zero.
    [[nodiscard]] std::set<Disk> disks_after_power_cut() const;

    Result<std::unique_ptr<Input>> open(const Path& file) override;
    Result<std::unique_ptr<Output>> create(const Path& file, const Path& like) override;
    Result<void> rename(const Path& from, const Path& to) override;
    Result<void> remove(const Path& file) override;
    Result<std::vector<Entry>> list(const Path& folder) override;
    Result<void> make_folder(const Path& folder) override;
    Result<void> flush_folder(const Path& folder) override;
    Result<std::unique_ptr<Lock>> try_lock(const Path& name) override;
    bool link(const Path& from, const Path& to) override;

  private:
    struct File {
        std::string bytes;
        std::size_t flushed = 0;
    };
    using Names = std::map<Path, std::shared_ptr<File>>;
    /// A file loses one name, gains one, or both.
    struct Change {
        std::shared_ptr<File> file;
        Path lost;
        Path gained;
        void apply(Names& names) const;
    };
    class Reading;
    class Writing;

    /// Counts an operation, and runs `action` unless a fault prevents it.
    template <class Action>
    auto perform(std::string_view name, const Path& path, const Action& action)
        -> decltype(action());
    [[nodiscard]] std::size_t share_of(std::size_t bytes) const;
    void change(Change made);

    mutable std::mutex state_mutex_;
    bool links_;
    Names names_;
    Names flushed_names_;
    std::vector<Change> unflushed_;
    std::size_t operations_ = 0;
    std::size_t bytes_read_ = 0;
    std::size_t failing_ = SIZE_MAX;
    Fault fault_ = Fault::error;
};

} // namespace test
