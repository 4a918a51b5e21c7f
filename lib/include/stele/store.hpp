/// @file
/// Saving and loading single files. Every error message starts with the file's name.
#pragma once

#include <stele/codec.hpp>
#include <stele/file_system.hpp>
#include <stele/world.hpp>
#include <stele/world_ref.hpp>

namespace stele {

/// Settings for the functions that read and write save files.
struct FileOptions {
    Limits limits{};
    /// The storage to use, or null for `native_file_system()`.
    FileSystem* file_system = nullptr;
    /// How long to wait for another process that is using the file, before failing with
    /// `ErrorCode::busy`.
    std::chrono::milliseconds lock_wait{10'000};
    /// The number of threads that compress, decode and check a binary file, including the caller's.
    /// 0 means one per processor. The bytes are the same for any number. The extra threads start
    /// when they are first needed, and stay for later calls.
    unsigned threads = 1;
    /// If not null, that work runs on this job system instead of on `threads`. If it is null, a
    /// call that takes a world uses `WorldOptions::jobs`. The background work of `SaveSlots` uses
    /// neither job system.
    JobSystem* jobs = nullptr;
};

/// Saves a snapshot to a file. It replaces `path` atomically, so a failure leaves the old file
/// untouched. It writes JSON if the name ends in `.json`, and the binary format otherwise. It
/// refuses to replace a journal, a diff or a merge.
Result<void> save(const Snapshot& snapshot, const std::filesystem::path& path,
                  const FileOptions& options = {});
/// Like `save`, but writes the format `FileKind::binary` or `FileKind::json`, whatever the file is
/// called.
Result<void> save_as(const Snapshot& snapshot, const std::filesystem::path& path, FileKind form,
                     const FileOptions& options = {});
/// Saves a `World` or a `Bridge` to a file, with the given metadata. It takes a
/// `World::full_snapshot`, and saves that as the overload for a snapshot does.
Result<void> save(ConstWorldRef world, const std::filesystem::path& path, Metadata metadata = {},
                  const FileOptions& options = {});
/// Saves a world to memory, in the binary format that `from_bytes` reads.
Result<std::vector<std::byte>> to_bytes(ConstWorldRef world, Metadata metadata = {},
                                        const Limits& limits = {});

/// Writes any text, such as a diff or a viewer page, and replaces `path` atomically as `save` does.
/// If the file holds a world, a diff or a merge, only text of the same kind may replace it.
Result<void> save_text(std::string_view text, const std::filesystem::path& path,
                       const FileOptions& options = {});

/// Reads and validates a save file. It detects the format from the content, and not from the name.
/// Pass the result to `World::restore`.
Result<Snapshot> load(const std::filesystem::path& path, const FileOptions& options = {});

/// The information in a save's header, as `peek` returns it.
struct Summary {
    Schema schema;
    Metadata metadata;
    std::uint64_t hash = 0;
    /// The number of living entities.
    std::uint64_t entities = 0;
};

/// Reads and checks only the header of a binary save. A JSON save has no header, so it is read
/// completely.
Result<Summary> peek(const std::filesystem::path& path, const FileOptions& options = {});

/// Detects a file's format. It reads only the start of the file.
Result<FileKind> identify_file(const std::filesystem::path& path, const FileOptions& options = {});

} // namespace stele
