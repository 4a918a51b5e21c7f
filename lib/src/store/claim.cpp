#include "store/claim.hpp"

#include "snapshot/hash.hpp"
#include "types/attempt.hpp"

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
    const std::string stem = cat(claim_prefix, to_hex(hash_bytes(bytes_of(file_name_of(file)))));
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

Result<void> Claim::write_temporary(FunctionRef<Result<void>(FileSystem::Output&)> fill,
                                    const Path& like) const {
    const auto file = files_->create(temporary_, like);
    STELE_TRY(file);
    STELE_TRY(fill(**file));
    STELE_TRY((*file)->flush());
    return (*file)->close();
}

Result<void> Claim::settle(FunctionRef<Result<void>()> write) const {
    // One that stayed may be a second name of another file, so it must not be written over.
    STELE_TRY(remove_if_there(*files_, temporary_));
    Result<void> written;
    const std::exception_ptr thrown = attempt([&] {
        written = write();
        if (written) written = files_->rename(temporary_, file_);
    });
    if (thrown || !written) clear_own();
    if (thrown) std::rethrow_exception(thrown);
    return written;
}

Result<void> Claim::replace(std::span<const ByteView> pieces, const Path& like) const {
    const auto fill = [&](FileSystem::Output& file) -> Result<void> {
        for (const ByteView piece : pieces) STELE_TRY(write_all(file, piece));
        return {};
    };
    return settle([&] { return write_temporary(fill, like.empty() ? file_ : like); });
}

Result<void> Claim::replace_with(FunctionRef<Result<void>(const Path&)> make) const {
    return settle([&] { return make(temporary_); });
}

Result<void> Claim::replace_with_copy(const Path& from) const {
    const auto fill = [&](FileSystem::Output& file) { return copy_into(file, *files_, from); };
    bool linked = false;
    STELE_TRY(settle([&] {
        linked = files_->link(from, temporary_);
        return linked ? Result<void>() : write_temporary(fill, from);
    }));
    // A rename between two names of one file leaves both.
    if (linked) clear_own();
    return {};
}

Result<void> Claim::flush_folder() const {
    const Result<void> flushed = files_->flush_folder(folder_of(file_));
    return flushed ? flushed : flushed.error().within("saved, but a power cut could undo that");
}

void clear_stale_claims(FileSystem& files, const Path& folder,
                        std::span<const FileSystem::Entry> entries) {
    for (const FileSystem::Entry& entry : entries) {
        const std::string stem = entry.name.substr(0, claim_stem_size);
        if (!stem.starts_with(claim_prefix) ||
            (entry.name != stem + ".tmp" && entry.name != stem + ".lock")) {
            continue;
        }
        if (const auto lock = files.try_lock(folder / (stem + ".lock"))) {
            (void)files.remove(folder / (stem + ".tmp"));
        }
    }
}

} // namespace stele::detail
