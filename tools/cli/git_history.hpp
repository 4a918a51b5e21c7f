// The earlier versions of a world that git has, for a merge that needs them to tell entities apart.
#pragma once

#include "git_options.hpp"

namespace cli {

std::vector<std::string> blob_ids(const Blobs& blobs);

/// As `MergeOptions::history`. It gives nothing if the blobs have no ancestor in common.
void give_git_history(const std::string& path, const std::vector<std::string>& ids,
                      const stele::Limits& limits, const stele::VersionSink& sink, bool from_first);

} // namespace cli
