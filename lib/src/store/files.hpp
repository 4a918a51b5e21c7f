// All that the library asks of the file system, apart from what SQLite does for a journal. Errors
// here do not name the file: callers add that with `in_file`.
#pragma once

#include "types/support.hpp"

#include <filesystem>

namespace stele::detail {

Error in_file(const std::filesystem::path& path, const Error& error);

/// At most `limit` bytes from the start. It also reads a pipe.
Result<Bytes> read_file(const std::filesystem::path& path, std::size_t limit = SIZE_MAX);

/// Writes a temporary file beside `path`, flushes it, renames it and flushes the folder. A symbolic
/// link is followed, and the old file's permissions are kept.
Result<void> replace_file(const std::filesystem::path& path, ByteView bytes);

} // namespace stele::detail
