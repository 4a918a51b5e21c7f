// Running git, and reading what it hands over.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace cli {

/// A command line in which each word stands for itself.
std::string shell_line(const std::vector<std::string>& words);

/// What it printed; nothing if it failed.
std::optional<std::string> git(const std::vector<std::string>& words);
/// The same as lines; none if it failed.
std::vector<std::string> git_lines(const std::vector<std::string>& words);

/// The setting that holds the `--key`s of `git-setup`.
inline constexpr const char* git_key_setting = "stele.key";

/// All of any file. Empty for one that is not there.
std::string contents_of(const std::string& name);

} // namespace cli
