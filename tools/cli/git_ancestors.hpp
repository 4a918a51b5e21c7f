// Merging branches that have several common ancestors.
//
// Git first merges the ancestors, and takes the outcome as the base. Where they conflict, text gets
// markers, which differ from whatever either branch chose. A world has no place for markers. So
// that base is just the three blobs that would not merge, and the later merge, which knows both
// branches, decides each of their conflicts so that the base agrees with neither branch.
#pragma once

#include "git_options.hpp"

namespace cli {

/// One blob that holds three whose merge is left open. Each of those can be such a blob too.
std::string unmerged_blob(const Blobs& blobs);
bool is_unmerged_blob(std::string_view blob);

using MergeFunction = std::function<stele::Merge(const stele::MergeOptions&)>;

/// Returns what merges two worlds with the base that git gave for them, under `options` with any
/// choices added.
MergeFunction merge_from(const std::string& path, const std::string& base,
                         const stele::Snapshot& ours, const stele::Snapshot& theirs,
                         const stele::MergeOptions& options);

} // namespace cli
