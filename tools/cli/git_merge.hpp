// Git's merges of worlds.
#pragma once

#include <stele/merge.hpp>

namespace cli {

/// The words are the files of the base, ours and theirs, the size of conflict markers, the path,
/// and perhaps a label for each of the three. It replaces ours, and returns whether all merged.
/// `tool` is the command that git called.
bool git_merge(std::span<const std::string> words, const std::string& tool,
               const stele::Limits& limits);

/// The same for two common ancestors, whose merge is only to be the base of another.
void git_merge_ancestors(std::span<const std::string> words, const stele::Limits& limits);

/// Merges a file that git has left unmerged, and adds it. Returns whether all was decided.
bool resolve_file(const std::string& path, std::optional<stele::Side> prefer,
                  const stele::Limits& limits);

} // namespace cli
