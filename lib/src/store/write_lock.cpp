#include "store/write_lock.hpp"

#include "base/attempt.hpp"
#include "snapshot/pages/hash.hpp"

#include <stele/text.hpp>

#include <thread>

namespace stele::detail {
namespace {

constexpr std::string_view lock_prefix = lock_pattern.substr(0, lock_pattern.size() - 1);
constexpr std::size_t lock_stem_size = lock_prefix.size() + 16;

Result<void> copy_into(FileSystem::Output& file, FileSystem& files, const Path& from) {
    STELE_LET(const auto source, files.open(from));
    Bytes buffer(std::size_t{1} << 18);
    for (;;) {
        STELE_LET(const std::size_t got, source->read(buffer));
        if (got == 0) return {};
        STELE_TRY(write_all(file, ByteView(buffer).first(got)));
    }
}

} // namespace

Result<void> write_all(FileSystem::Output& file, ByteView bytes) {
    while (!bytes.empty()) {
        STELE_LET(const std::size_t taken, file.write(bytes));
        if (taken == 0) return Error(ErrorCode::io, "cannot write: the file takes no more bytes");
        bytes = bytes.subspan(taken);
    }
    return {};
}

Result<WriteLock> WriteLock::take(FileSystem& files, const Path& file,
                                  std::chrono::milliseconds wait) {
    const std::string stem = cat(lock_prefix, to_hex(hash_bytes(bytes_of(file_name_of(file)))));
    const auto start = std::chrono::steady_clock::now();
    for (;;) {
        auto lock = files.try_lock(file.parent_path() / (stem + ".lock"));
        if (lock) {
            return WriteLock(files, file, file.parent_path() / (stem + ".tmp"), std::move(*lock));
        }
        const auto waited = std::chrono::duration_cast<std::chrono::milliseconds>(
            std::chrono::steady_clock::now() - start);
        if (lock.error().code() != ErrorCode::busy || waited >= wait) return lock.error();
        std::this_thread::sleep_for(std::chrono::milliseconds(2));
    }
}

Result<void> WriteLock::write_temporary(Fill fill, const Path& like) const {
    STELE_LET(const auto file, files_->create(temporary_, like));
    STELE_TRY(fill(*file));
    STELE_TRY(file->flush());
    return file->close();
}

Result<void> WriteLock::replace_with(FunctionRef<Result<void>(const Path&)> make) const {
    // One that stayed may be a second name of another file, so it must not be written over.
    STELE_TRY(remove_if_there(*files_, temporary_));
    Result<void> written;
    const std::exception_ptr thrown = attempt([&] {
        written = make(temporary_);
        if (written) written = files_->rename(temporary_, file_);
    });
    if (thrown || !written) remove_temporary();
    if (thrown) std::rethrow_exception(thrown);
    return written;
}

Result<void> WriteLock::replace(std::span<const ByteView> pieces, const Path& like) const {
    const auto fill = [&](FileSystem::Output& file) -> Result<void> {
        for (const ByteView piece : pieces) STELE_TRY(write_all(file, piece));
        return {};
    };
    return replace_by(fill, like);
}

Result<void> WriteLock::replace_by(Fill fill, const Path& like) const {
    return replace_with(
        [&](const Path&) { return write_temporary(fill, like.empty() ? file_ : like); });
}

Result<void> WriteLock::replace_with_copy(const Path& from) const {
    const auto fill = [&](FileSystem::Output& file) { return copy_into(file, *files_, from); };
    bool linked = false;
    STELE_TRY(replace_with([&](const Path&) {
        linked = files_->link(from, temporary_);
        return linked ? Result<void>() : write_temporary(fill, from);
    }));
    // A rename between two names of one file leaves both.
    if (linked) remove_temporary();
    return {};
}

Result<void> WriteLock::flush_folder() const {
    const Result<void> flushed = files_->flush_folder(folder_of(file_));
    return flushed ? flushed : flushed.error().within("saved, but a power cut could undo that");
}

void clear_stale_locks(FileSystem& files, const Path& folder,
                       std::span<const FileSystem::Entry> entries) {
    for (const FileSystem::Entry& entry : entries) {
        const std::string stem = entry.name.substr(0, lock_stem_size);
        if (!stem.starts_with(lock_prefix) ||
            (entry.name != stem + ".tmp" && entry.name != stem + ".lock")) {
            continue;
        }
        if (const auto lock = files.try_lock(folder / (stem + ".lock"))) {
            (void)files.remove(folder / (stem + ".tmp"));
        }
    }
}

} // namespace stele::detail
