// What a repository says about comparing and merging one of its files.
#pragma once

#include <stele/merge.hpp>

#include <array>

namespace cli {

/// The attribute that holds the `--key`s of `git-setup`.
inline constexpr const char* git_key_attribute = "stele-key";
/// Where stele 1 kept them. It still serves the branches that lack the attribute.
inline constexpr const char* git_key_setting = "stele.key";
/// Holds the `--upgrade` of `git-setup`.
inline constexpr const char* git_upgrade_setting = "stele.upgrade";

/// The base, ours and theirs of a file, as git stores them. The base is empty if both sides added
/// the file, and need not be in any commit if they have several ancestors.
using Blobs = std::array<std::string, 3>;

/// As the value of the attribute, which cannot hold white space.
std::string keys_as_attribute(const std::vector<std::string>& keys);

/// `path` is from the current folder, here and below.
std::vector<std::string> git_keys(const std::string& path);

stele::MergeOptions git_merge_options(const std::string& path, const Blobs& blobs,
                                      const stele::Limits& limits);

} // namespace cli
