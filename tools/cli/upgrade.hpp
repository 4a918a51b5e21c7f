// `--upgrade COMMAND`, by which a merge runs the game's own migrations.
#pragma once

#include <stele/merge.hpp>

#include <filesystem>

namespace cli {

inline constexpr const char* upgrade_help =
    "If the game's versions differ, run this on a .stele file, to load it and save it again";

/// For `MergeOptions::upgrade`. The command runs in `folder`, once for each world.
std::function<stele::Result<stele::Snapshot>(const stele::Snapshot&)>
upgrade_by(const std::string& command, const std::filesystem::path& folder,
           const stele::Limits& limits);

} // namespace cli
