// Git's diffs of worlds. A failure would end `git log`, so a file that cannot be read is shown as
// it is, or by its error.
#pragma once

#include <stele/limits.hpp>

#include <span>
#include <string>

namespace cli {

/// Prints a file for git to compare line by line.
void git_text(const std::string& file, const stele::Limits& limits);

/// The words are a path; unless that is unmerged, a file, hash and mode for each side; and after a
/// rename, the new path.
void git_diff(std::span<const std::string> words, const stele::Limits& limits);

} // namespace cli
