// Save files. Every error's message starts with the file's name.
#pragma once

#include <stele/codec.hpp>
#include <stele/world.hpp>

#include <filesystem>

namespace stele {

/// Replaces `path` whole or not at all, with JSON if it ends in `.json` and with the binary form if
/// not. On failure the old file is untouched. It refuses to replace a journal.
Result<void> save(const Snapshot& snapshot, const std::filesystem::path& path);
/// Saves `world.full_snapshot()`.
Result<void> save(const World& world, const std::filesystem::path& path, Metadata metadata = {});

/// Reads either form, whatever the file is called.
Result<Snapshot> load(const std::filesystem::path& path);

/// Reads only the start of the file.
Result<FileKind> identify_file(const std::filesystem::path& path);

} // namespace stele
