#pragma once

#include <filesystem>

namespace stele::detail {

/// Whether the file is on a file system that another machine may be using too, such as NFS or SMB.
/// Two machines that map such a file into memory do not see each other's writes.
bool is_on_network(const std::filesystem::path& file);

} // namespace stele::detail
