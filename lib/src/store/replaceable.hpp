// Which files an output may replace. Errors here do not name the file.
#pragma once

#include "store/files.hpp"

namespace stele::detail {

/// What a file says that it holds, even if it is damaged further on.
enum class Contents : std::uint8_t { world, diff, merge, other };

Contents contents_of(std::string_view text);

/// An error if the file is one of SQLite's, or cannot be read.
Result<void> check_not_sqlite(FileSystem& files, const Path& path);

/// An error if the file holds a world, a diff or a merge, and `output` is something else.
Result<void> check_same_contents(FileSystem& files, const Path& path, Contents output);

} // namespace stele::detail
