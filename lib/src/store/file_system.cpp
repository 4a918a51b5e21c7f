// What a file system does unless it says otherwise.
#include "store/files.hpp"

#include <algorithm>

namespace stele {

class FileSystem::OwnLock : public Lock {
  public:
    OwnLock(FileSystem& owner, Path name) : owner_(owner), name_(std::move(name)) {}
    ~OwnLock() override {
        const std::scoped_lock lock(owner_.mutex_);
        owner_.locked_.erase(name_);
    }

  private:
    FileSystem& owner_;
    Path name_;
};

FileSystem::~FileSystem() = default;

Result<std::unique_ptr<FileSystem::Lock>> FileSystem::try_lock(const Path& name) {
    const std::scoped_lock lock(mutex_);
    const auto [at, taken] = locked_.insert(name.lexically_normal());
    if (!taken) return detail::in_use();
    return std::make_unique<OwnLock>(*this, *at);
}

Result<FileSystem::Entry> FileSystem::examine(const Path& file) {
    STELE_LET(const std::vector<Entry> entries, list(detail::folder_of(file)));
    const auto found = std::ranges::find(entries, detail::file_name_of(file), &Entry::name);
    if (found == entries.end()) return Error(ErrorCode::not_found, "no such file");
    return *found;
}

Result<std::vector<FileSystem::Entry>> FileSystem::list_matching(const Path& folder,
                                                                 std::span<const std::string>) {
    return list(folder);
}

bool FileSystem::link(const Path&, const Path&) { return false; }

Result<FileSystem::Path> FileSystem::destination(const Path& path) { return path; }

} // namespace stele
