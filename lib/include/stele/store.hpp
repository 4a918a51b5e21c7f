// Save files. Every error's message starts with the file's name.
#pragma once

#include <stele/codec.hpp>
#include <stele/file_system.hpp>
#include <stele/world.hpp>
#include <stele/world_ref.hpp>

namespace stele {

struct FileOptions {
    Limits limits{};
    /// Null for the native one.
    FileSystem* file_system = nullptr;
    /// How long to wait for another process that is using the file, before `ErrorCode::busy`.
    std::chrono::milliseconds lock_wait{10'000};
    /// How many threads compress, decode and check a binary file, the caller's included; 0 is one
    /// for each processor. The bytes are the same for any number. The others start when first
    /// needed, and stay for later calls.
    unsigned threads = 1;
    /// If not null, that work runs on this instead. A call that is given a world falls back to
    /// `WorldOptions::jobs`. Slots use neither in the background.
    JobSystem* jobs = nullptr;
};

/// Replaces `path` whole or not at all, with JSON if it ends in `.json` and with the binary form if
/// not. It refuses to replace a journal, a diff or a merge.
Result<void> save(const Snapshot& snapshot, const std::filesystem::path& path,
                  const FileOptions& options = {});
/// The same in this form, `binary` or `json`, whatever the file is called.
Result<void> save_as(const Snapshot& snapshot, const std::filesystem::path& path, FileKind form,
                     const FileOptions& options = {});
/// Saves `world.full_snapshot()`.
Result<void> save(ConstWorldRef world, const std::filesystem::path& path, Metadata metadata = {},
                  const FileOptions& options = {});
/// The same in memory; `from_bytes` reads it.
Result<std::vector<std::byte>> to_bytes(ConstWorldRef world, Metadata metadata = {},
                                        const Limits& limits = {});

/// Replaces `path` as `save` does, with any text: a diff, or a page of the viewer. A world, a diff
/// or a merge is replaced only by another of its kind.
Result<void> save_text(std::string_view text, const std::filesystem::path& path,
                       const FileOptions& options = {});

/// Reads either form, whatever the file is called.
Result<Snapshot> load(const std::filesystem::path& path, const FileOptions& options = {});

/// What a save says of itself.
struct Summary {
    Schema schema;
    Metadata metadata;
    std::uint64_t hash = 0;
    std::uint64_t entities = 0;
};

/// Reads and checks only the header of a binary file. JSON has none, so it is read whole.
Result<Summary> peek(const std::filesystem::path& path, const FileOptions& options = {});

/// Reads only the start of the file.
Result<FileKind> identify_file(const std::filesystem::path& path, const FileOptions& options = {});

} // namespace stele
