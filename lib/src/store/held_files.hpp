// Keeping the process's locks on a database.
//
// Under POSIX, closing any descriptor of a file drops all of the process's locks on it. So the
// library closes no descriptor of a file that it has open as a database. It keeps it for the next
// use, until the last database has gone. On Windows a lock belongs to its handle, and none of this
// is needed.
#pragma once

#include <filesystem>
#include <memory>

namespace stele::detail {

/// The file and its `-shm` file are held while the result, or a copy of it, lives.
std::shared_ptr<const void> hold_database_file(const std::filesystem::path& path);

#ifndef _WIN32
/// As `open` with `O_RDONLY` or `O_RDWR`.
int open_descriptor(const std::filesystem::path& path, int access);
/// As `close`, unless the file is held.
void release_descriptor(int descriptor);
#endif

} // namespace stele::detail
