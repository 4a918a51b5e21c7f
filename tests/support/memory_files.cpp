#include "support/memory_files.hpp"

#include <algorithm>
#include <cstring>

namespace test {
namespace {

stele::Error no_such_file() { return {stele::ErrorCode::not_found, "no such file"}; }

bool needs_room(std::string_view operation) {
    constexpr std::string_view growing[]{"create", "write",       "flush",   "rename",
                                         "link",   "make_folder", "try_lock"};
    return std::ranges::count(growing, operation) != 0;
}

} // namespace

template <class Action>
auto MemoryFiles::perform(std::string_view name, const Path& path, const Action& action)
    -> decltype(action()) {
    if (before) before(name, path);
    const std::scoped_lock lock(state_mutex_);
    const std::size_t number = operations_++;
    if (number < failing_) return action();
    const bool first = number == failing_;
    const bool full = fault_ == Fault::full_disk && needs_room(name) && !(first && name == "write");
    if (first && fault_ == Fault::false_error) (void)action();
    if (full || fault_ == Fault::power_cut || (first && fault_ <= Fault::false_error)) {
        return stele::Error(stele::ErrorCode::io, "cannot " + std::string(name));
    }
    return action();
}

class MemoryFiles::Reading : public Input {
  public:
    Reading(MemoryFiles& owner, Path path, std::string bytes)
        : owner_(owner), path_(std::move(path)), bytes_(std::move(bytes)) {}

    [[nodiscard]] std::uint64_t size() const override { return bytes_.size(); }
    Result<std::size_t> read(std::span<std::byte> into) override {
        return owner_.perform("read", path_, [&]() -> Result<std::size_t> {
            const std::size_t count = owner_.share_of(std::min(into.size(), bytes_.size() - at_));
            std::memcpy(into.data(), bytes_.data() + at_, count);
            at_ += count;
            owner_.bytes_read_ += count;
            return count;
        });
    }

  private:
    MemoryFiles& owner_;
    Path path_;
    std::string bytes_;
    std::size_t at_ = 0;
};

class MemoryFiles::Writing : public Output {
  public:
    Writing(MemoryFiles& owner, Path path, std::shared_ptr<File> file)
        : owner_(owner), path_(std::move(path)), file_(std::move(file)) {}

    Result<std::size_t> write(std::span<const std::byte> bytes) override {
        return owner_.perform("write", path_, [&]() -> Result<std::size_t> {
            const std::size_t count = owner_.share_of(bytes.size());
            file_->bytes.append(reinterpret_cast<const char*>(bytes.data()), count);
            return count;
        });
    }
    Result<void> flush() override {
        return owner_.perform("flush", path_, [&] {
            file_->flushed = file_->bytes.size();
            return Result<void>();
        });
    }
    Result<void> close() override {
        return owner_.perform("close", path_, [] { return Result<void>(); });
    }

  private:
    MemoryFiles& owner_;
    Path path_;
    std::shared_ptr<File> file_;
};

MemoryFiles::MemoryFiles(const Disk& disk, bool links) : links_(links) {
    for (const auto& [path, bytes] : disk) {
        names_[path] = std::make_shared<File>(File{bytes, bytes.size()});
    }
    flushed_names_ = names_;
}

void MemoryFiles::fail_at(std::size_t operation, Fault fault) {
    const std::scoped_lock lock(state_mutex_);
    failing_ = operation;
    fault_ = fault;
}

void MemoryFiles::stop_failing() { fail_at(SIZE_MAX, Fault::error); }

std::size_t MemoryFiles::operations() const {
    const std::scoped_lock lock(state_mutex_);
    return operations_;
}

std::size_t MemoryFiles::bytes_read() const {
    const std::scoped_lock lock(state_mutex_);
    return bytes_read_;
}

Disk MemoryFiles::disk() const {
    const std::scoped_lock lock(state_mutex_);
    Disk now;
    for (const auto& [path, file] : names_) now[path] = file->bytes;
    return now;
}

std::set<Disk> MemoryFiles::disks_after_power_cut() const {
    const std::scoped_lock lock(state_mutex_);
    std::set<Names> namings{flushed_names_};
    for (const Change& made : unflushed_) {
        for (Names names : std::set(namings)) {
            made.apply(names);
            namings.insert(std::move(names));
        }
    }
    std::set<Disk> disks;
    for (const Names& names : namings) {
        Disk dropped;
        Disk zeroed;
        for (const auto& [path, file] : names) {
            zeroed[path] = dropped[path] = file->bytes.substr(0, file->flushed);
            zeroed[path].resize(file->bytes.size());
        }
        disks.insert({dropped, zeroed});
    }
    return disks;
}

std::size_t MemoryFiles::share_of(std::size_t bytes) const {
    const bool halved = fault_ == Fault::short_transfer || fault_ == Fault::full_disk;
    return halved && operations_ - 1 == failing_ ? (bytes + 1) / 2 : bytes;
}

void MemoryFiles::Change::apply(Names& names) const {
    const auto old = names.find(lost);
    if (old != names.end() && old->second == file) names.erase(old);
    if (!gained.empty()) names[gained] = file;
}

void MemoryFiles::change(Change made) {
    made.apply(names_);
    unflushed_.push_back(std::move(made));
}

auto MemoryFiles::open(const Path& file) -> Result<std::unique_ptr<Input>> {
    return perform("open", file, [&]() -> Result<std::unique_ptr<Input>> {
        if (!names_.contains(file)) return no_such_file();
        return std::make_unique<Reading>(*this, file, names_[file]->bytes);
    });
}

auto MemoryFiles::create(const Path& file, const Path&) -> Result<std::unique_ptr<Output>> {
    return perform("create", file, [&]() -> Result<std::unique_ptr<Output>> {
        if (names_.contains(file)) return stele::Error(stele::ErrorCode::io, "it exists");
        change({std::make_shared<File>(), {}, file});
        return std::make_unique<Writing>(*this, file, names_[file]);
    });
}

auto MemoryFiles::rename(const Path& from, const Path& to) -> Result<void> {
    return perform("rename", to, [&]() -> Result<void> {
        if (!names_.contains(from)) return no_such_file();
        // As in POSIX, nothing happens between two names of one file.
        if (!names_.contains(to) || names_[to] != names_[from]) change({names_[from], from, to});
        return {};
    });
}

auto MemoryFiles::remove(const Path& file) -> Result<void> {
    return perform("remove", file, [&]() -> Result<void> {
        if (!names_.contains(file)) return no_such_file();
        change({names_[file], file, {}});
        return {};
    });
}

auto MemoryFiles::list(const Path& folder) -> Result<std::vector<Entry>> {
    return perform("list", folder, [&]() -> Result<std::vector<Entry>> {
        std::vector<Entry> entries;
        for (const auto& [path, file] : names_) {
            if (path.parent_path() != folder) continue;
            entries.push_back({path.filename().string(), file->bytes.size()});
        }
        return entries;
    });
}

auto MemoryFiles::make_folder(const Path& folder) -> Result<void> {
    return perform("make_folder", folder, [] { return Result<void>(); });
}

auto MemoryFiles::flush_folder(const Path& folder) -> Result<void> {
    return perform("flush_folder", folder, [&] {
        const auto is_here = [&](const Change& made) {
            return (made.lost.empty() ? made.gained : made.lost).parent_path() == folder;
        };
        for (const Change& made : unflushed_) {
            if (is_here(made)) made.apply(flushed_names_);
        }
        std::erase_if(unflushed_, is_here);
        return Result<void>();
    });
}

auto MemoryFiles::try_lock(const Path& name) -> Result<std::unique_ptr<Lock>> {
    return perform("try_lock", name, [&] { return FileSystem::try_lock(name); });
}

bool MemoryFiles::link(const Path& from, const Path& to) {
    const auto add_name = [&]() -> Result<void> {
        if (!names_.contains(from) || names_.contains(to)) return no_such_file();
        change({names_[from], {}, to});
        return {};
    };
    return links_ && perform("link", to, add_name);
}

} // namespace test
