#include "store/claim.hpp"

#include "snapshot/hash.hpp"

#include <stele/text.hpp>

#include <thread>

namespace stele::detail {
namespace {

constexpr std::string_view claim_prefix = ".stele-";
constexpr std::size_t claim_stem_size = claim_prefix.size() + 16;

Result<void> copy_into(FileSystem::Output& file, FileSystem& files, const Path& from) {
    const auto source = files.open(from);
    STELE_TRY(source);
    Bytes buffer(std::size_t{1} << 18);
    for (;;) {
        const Result<std::size_t> got = (*source)->read(buffer);
        STELE_TRY(got);
        if (*got == 0) return {};
        STELE_TRY(write_all(file, ByteView(buffer).first(*got)));
    }
}

} // namespace

Result<void> write_all(FileSystem::Output& file, ByteView bytes) {
    while (!bytes.empty()) {
        const Result<std::size_t> taken = file.write(bytes);
        STELE_TRY(taken);
        if (*taken == 0) return Error(ErrorCode::io, "cannot write: the file takes no more bytes");
        bytes = bytes.subspan(*taken);
    }
    return {};
}

Result<Claim> Claim::take(FileSystem& files, const Path& file, std::chrono::milliseconds wait) {
    const std::u8string name = file.filename().u8string();
    const std::string stem = cat(claim_prefix, to_hex(hash_bytes(std::as_bytes(std::span(name)))));
    const auto start = std::chrono::steady_clock::now();
    for (;;) {
        auto lock = files.try_lock(file.parent_path() / (stem + ".lock"));
        if (lock) return Claim(files, file, file.parent_path() / (stem + ".tmp"), std::move(*lock));
        const auto waited = std::chrono::duration_cast<std::chrono::milliseconds>(
            std::chrono::steady_clock::now() - start);
        if (lock.error().code() != ErrorCode::busy || waited >= wait) return lock.error();
        std::this_thread::sleep_for(std::chrono::milliseconds(2));
    }
}

Result<void> Claim::write_temporary(FunctionRef<Result<void>(FileSystem::Output&)> fill) const {
    const auto file = files_->create(temporary_, file_);
    STELE_TRY(file);
    STELE_TRY(fill(**file));
    STELE_TRY((*file)->flush());
    return (*file)->close();
}

Result<void> Claim::settle(Result<void> written, const Path& name) const {
    if (written) written = files_->rename(temporary_, name);
    if (!written) clear_own();
    return written;
}

Result<void> Claim::replace(std::span<const ByteView> pieces) const {
    // One that stayed may be a second name of the old file, so it must not be written over.
    STELE_TRY(remove_if_there(*files_, temporary_));
    const auto fill = [&](FileSystem::Output& file) -> Result<void> {
        for (const ByteView piece : pieces) STELE_TRY(write_all(file, piece));
        return {};
    };
    return settle(write_temporary(fill), file_);
}

Result<void> Claim::replace_with(FunctionRef<Result<void>(const Path&)> make) const {
    STELE_TRY(remove_if_there(*files_, temporary_));
    return settle(make(temporary_), file_);
}

Result<void> Claim::duplicate(const Path& from, const Path& to) const {
    STELE_TRY(remove_if_there(*files_, temporary_));
    if (files_->link(from, temporary_)) return settle({}, to);
    return settle(
        write_temporary([&](FileSystem::Output& file) { return copy_into(file, *files_, from); }),
        to);
}

Result<void> Claim::flush_folder() const {
    const Result<void> flushed = files_->flush_folder(folder_of(file_));
    return flushed ? flushed : flushed.error().within("saved, but a power cut could undo that");
}

void Claim::clear_stale(std::span<const FileSystem::Entry> entries) const {
    for (const FileSystem::Entry& entry : entries) {
        const std::string stem = entry.name.substr(0, claim_stem_size);
        if (!stem.starts_with(claim_prefix) ||
            (entry.name != stem + ".tmp" && entry.name != stem + ".lock")) {
            continue;
        }
        if (const auto lock = files_->try_lock(file_.parent_path() / (stem + ".lock"))) {
            (void)files_->remove(file_.parent_path() / (stem + ".tmp"));
        }
    }
}

} // namespace stele::detail
