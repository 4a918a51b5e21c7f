#include <stele/store.hpp>

#include "codec/binary.hpp"
#include "store/claim.hpp"
#include "store/replaceable.hpp"
#include "types/attempt.hpp"
#include "types/limits.hpp"
#include "world/borrowed.hpp"

#include <algorithm>

namespace stele {

using namespace detail;

namespace {

Result<void> replace_with(std::span<const ByteView> pieces, Contents contents, const Path& path,
                          const FileOptions& options) {
    FileSystem& files = file_system_of(options);
    const Result<Path> target = files.destination(path);
    STELE_TRY(target);
    const Result<Claim> claim = Claim::take(files, *target, options.lock_wait);
    STELE_TRY(claim);
    STELE_TRY(check_not_sqlite(files, *target));
    STELE_TRY(check_same_contents(files, *target, contents));
    STELE_TRY(claim->replace(pieces));
    return claim->flush_folder();
}

Result<void> replace_with(std::string_view text, const Path& path, const FileOptions& options) {
    STELE_TRY(check_file_size(text.size(), options.limits));
    return replace_with(std::array{bytes_of(text)}, contents_of(text), path, options);
}

Result<void> write_world(Snapshot snapshot, const Path& path, FileKind form,
                         const FileOptions& options) {
    const auto write = [&]() -> Result<void> {
        if (form == FileKind::json) {
            STELE_TRY(check_savable(snapshot, options.limits));
            return replace_with(to_json(snapshot), path, options);
        }
        const Result<Pieces> file =
            encode_checked(std::move(snapshot), options.limits, options.threads);
        STELE_TRY(file);
        return replace_with(std::vector<ByteView>(file->parts.begin(), file->parts.end()),
                            Contents::world, path, options);
    };
    return in_file(path, within_memory(write));
}

FileKind form_for(const Path& path) {
    return has_ending(path, u8".json") ? FileKind::json : FileKind::binary;
}

/// It is encoded before anything else can run.
Snapshot to_encode(const World& world, Metadata metadata) {
    return borrowed_snapshot(world).with_metadata(std::move(metadata));
}

} // namespace

Result<void> save(const Snapshot& snapshot, const Path& path, const FileOptions& options) {
    return write_world(snapshot, path, form_for(path), options);
}

Result<void> save_as(const Snapshot& snapshot, const Path& path, FileKind form,
                     const FileOptions& options) {
    if (form > FileKind::json) misuse("a world is saved as binary or as json");
    return write_world(snapshot, path, form, options);
}

Result<void> save_text(std::string_view text, const Path& path, const FileOptions& options) {
    return in_file(path, replace_with(text, path, options));
}

Result<void> save(const World& world, const Path& path, Metadata metadata,
                  const FileOptions& options) {
    return write_world(to_encode(world, std::move(metadata)), path, form_for(path), options);
}

Result<std::vector<std::byte>> to_bytes(const World& world, Metadata metadata,
                                        const Limits& limits) {
    return encode_whole(to_encode(world, std::move(metadata)), limits, 1);
}

Result<Snapshot> load(const Path& path, const FileOptions& options) {
    const Result<Bytes> bytes = read_world_file(file_system_of(options), path, options.limits);
    if (!bytes) return in_file(path, bytes.error());
    return in_file(path, identify(*bytes) == FileKind::binary
                             ? decode(*bytes, options.limits, options.threads)
                             : from_bytes(*bytes, options.limits));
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
