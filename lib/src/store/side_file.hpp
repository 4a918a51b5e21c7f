#pragma once

#include "base/support.hpp"

#include <filesystem>
#include <fstream>

namespace stele::detail {

/// A `-wal` or `-journal` file, which another process may be changing. One that is missing is
/// empty.
class SideFile {
  public:
    static Result<SideFile> open(const std::filesystem::path& path);
    /// Empty unless it has them all.
    Result<Bytes> read(std::uint64_t offset, std::size_t size);

  private:
    std::ifstream file_;
};

} // namespace stele::detail
