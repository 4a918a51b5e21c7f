#include <stele/store.hpp>

#include "codec/binary.hpp"
#include "store/claim.hpp"
#include "types/attempt.hpp"
#include "types/limits.hpp"

#include <algorithm>

namespace stele {

using namespace detail;

namespace {

Result<void> replace_with(ByteView bytes, const Path& path, const FileOptions& options) {
    STELE_TRY(check_file_size(bytes.size(), options.limits));
    FileSystem& files = file_system_of(options);
    const Result<Path> target = files.destination(path);
    STELE_TRY(target);
    const Result<Claim> claim = Claim::take(files, *target, options.lock_wait);
    STELE_TRY(claim);
    STELE_TRY(check_replaceable(files, *target));
    STELE_TRY(claim->replace(bytes));
    return claim->flush_folder();
}

} // namespace

Result<void> save(const Snapshot& snapshot, const Path& path, const FileOptions& options) {
    return save_as(snapshot, path, has_ending(path, u8".json") ? FileKind::json : FileKind::binary,
                   options);
}

Result<void> save_as(const Snapshot& snapshot, const Path& path, FileKind form,
                     const FileOptions& options) {
    if (form > FileKind::json) misuse("a world is saved as binary or as json");
    return in_file(path, within_memory([&]() -> Result<void> {
                       STELE_TRY(check_savable(snapshot, options.limits));
                       return form == FileKind::json
                                  ? replace_with(bytes_of(to_json(snapshot)), path, options)
                                  : replace_with(to_binary(snapshot), path, options);
                   }));
}

Result<void> save_text(std::string_view text, const Path& path, const FileOptions& options) {
    return in_file(path, replace_with(bytes_of(text), path, options));
}

Result<void> save(const World& world, const Path& path, Metadata metadata,
                  const FileOptions& options) {
    return save(world.full_snapshot().with_metadata(std::move(metadata)), path, options);
}

Result<std::vector<std::byte>> to_bytes(const World& world, Metadata metadata,
                                        const Limits& limits) {
    return to_bytes(world.full_snapshot().with_metadata(std::move(metadata)), limits);
}

Result<Snapshot> load(const Path& path, const FileOptions& options) {
    const Result<Bytes> bytes = read_world_file(file_system_of(options), path, options.limits);
    if (!bytes) return in_file(path, bytes.error());
    return in_file(path, from_bytes(*bytes, options.limits));
}

Result<Summary> peek(const Path& path, const FileOptions& options) {
    Result<Header> header = read_header_only(file_system_of(options), path, options.limits);
    if (!header) return in_file(path, header.error());
    return Summary{*header->schema, std::move(header->metadata), header->state_hash,
                   header->entities};
}

Result<FileKind> identify_file(const Path& path, const FileOptions& options) {
    const Result<Bytes> start = read_start(file_system_of(options), path, 4096);
    if (!start) return in_file(path, start.error());
    return identify(*start);
}

} // namespace stele
