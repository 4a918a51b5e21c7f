#include <stele/store.hpp>

#include "base/attempt.hpp"
#include "format/binary/binary.hpp"
#include "schema/limits.hpp"
#include "store/replaceable.hpp"
#include "store/write_lock.hpp"
#include "world/api/world_ref.hpp"

namespace stele {

using namespace detail;

namespace {

/// `replace` is given the lock once it is known that the file may be replaced.
Result<void> replace_file(const Path& path, Contents contents, const FileOptions& options,
                          FunctionRef<Result<void>(const WriteLock&)> replace) {
    FileSystem& files = file_system_of(options);
    STELE_LET(const Path target, files.destination(path));
    STELE_LET(const WriteLock write_lock, WriteLock::take(files, target, options.lock_wait));
    STELE_TRY(check_not_sqlite(files, target));
    STELE_TRY(check_same_contents(files, target, contents));
    STELE_TRY(replace(write_lock));
    return write_lock.flush_folder();
}

Result<void> replace_with(std::span<const ByteView> pieces, Contents contents, const Path& path,
                          const FileOptions& options) {
    return replace_file(path, contents, options,
                        [&](const WriteLock& lock) { return lock.replace(pieces); });
}

Result<void> replace_with(std::string_view text, const Path& path, const FileOptions& options) {
    STELE_TRY(check_file_size(text.size(), options.limits));
    return replace_with(std::array{bytes_of(text)}, contents_of(text), path, options);
}

/// Writes each block as it is made, and then the header. A game's own file system is not asked to:
/// it cannot rewind, and its code must not run while a world's columns are read in place.
Result<void> stream_world(Snapshot snapshot, const Path& path, const FileOptions& options) {
    const auto fill = [&](FileSystem::Output& file) -> Result<void> {
        const auto write = [&](ByteView piece) { return write_all(file, piece); };
        STELE_LET(const Bytes start, encode_to(write, std::move(snapshot), options.limits,
                                               {options.threads, options.jobs}));
        STELE_TRY(static_cast<RewindableOutput&>(file).rewind());
        return write_all(file, start);
    };
    return replace_file(path, Contents::world, options,
                        [&](const WriteLock& lock) { return lock.replace_by(fill); });
}

Result<void> write_world(Snapshot snapshot, const Path& path, FileKind form,
                         const FileOptions& options) {
    const auto write = [&]() -> Result<void> {
        if (form == FileKind::json) {
            STELE_TRY(check_savable(snapshot, options.limits));
            return replace_with(to_json(snapshot), path, options);
        }
        if (options.file_system == nullptr) return stream_world(std::move(snapshot), path, options);
        STELE_LET(const Pieces file,
                  encode(std::move(snapshot), options.limits, {options.threads, options.jobs}));
        return replace_with(std::vector<ByteView>(file.parts.begin(), file.parts.end()),
                            Contents::world, path, options);
    };
    return in_file(path, within_memory(write));
}

FileKind form_for(const Path& path) {
    return has_ending(path, ".json") ? FileKind::json : FileKind::binary;
}

/// It is encoded before anything else can run.
Result<Snapshot> to_encode(ConstWorldRef world, Metadata metadata) {
    STELE_LET(const Snapshot borrowed, borrowed_snapshot(world));
    return borrowed.with_metadata(std::move(metadata));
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

Result<void> save(ConstWorldRef world, const Path& path, Metadata metadata,
                  const FileOptions& options) {
    FileOptions chosen = options;
    if (chosen.jobs == nullptr) chosen.jobs = jobs_of(world);
    STELE_LET(Snapshot snapshot, in_file(path, to_encode(world, std::move(metadata))));
    return write_world(std::move(snapshot), path, form_for(path), chosen);
}

Result<std::vector<std::byte>> to_bytes(ConstWorldRef world, Metadata metadata,
                                        const Limits& limits) {
    STELE_LET(Snapshot snapshot, to_encode(world, std::move(metadata)));
    return encode_whole(std::move(snapshot), limits, {.jobs = jobs_of(world)});
}

Result<Snapshot> load(const Path& path, const FileOptions& options) {
    const Result<Bytes> bytes = read_world_file(file_system_of(options), path, options.limits);
    if (!bytes) return in_file(path, bytes.error());
    return in_file(path, identify(*bytes) == FileKind::binary
                             ? decode(*bytes, options.limits, {options.threads, options.jobs})
                             : from_bytes(*bytes, options.limits));
}

Result<Summary> peek(const Path& path, const FileOptions& options) {
    Result<Header> header = read_header_only(file_system_of(options), path, options.limits);
    if (!header) return in_file(path, header.error());
    return Summary{*header->schema, std::move(header->metadata), header->state_hash,
                   header->entities};
}

Result<FileKind> identify_file(const Path& path, const FileOptions& options) {
    STELE_LET(const Bytes start, in_file(path, read_start(file_system_of(options), path, 4096)));
    return identify(start);
}

} // namespace stele
