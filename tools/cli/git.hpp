// Running git, and reading what it hands over.
#pragma once

#include <stele/limits.hpp>

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace cli {

/// A command line in which each word stands for itself.
std::string shell_line(const std::vector<std::string>& words);

/// What it printed; nothing if it failed.
std::optional<std::string> git(const std::vector<std::string>& words);
/// The same, with this on its standard input.
std::optional<std::string> git(const std::vector<std::string>& words, std::string_view input);
/// What it printed as lines that each have this `end`; none if it failed.
std::vector<std::string> git_lines(const std::vector<std::string>& words, char end = '\n');
std::vector<std::string> split_at(const std::string& text, char end);

/// Whether a blob only stands for a file that Git LFS keeps.
bool is_lfs_pointer(std::string_view blob);
/// The file that a blob holds, or points to in Git LFS, which may download it. `name` is for
/// errors.
std::string blob_contents(std::string blob, const std::string& name);
/// Gives a file's contents to Git LFS, and returns the blob that points to them.
std::string lfs_pointer_to(std::string_view contents, const std::string& name);

/// Most JSON is not. A file that says it is, but is broken, is.
bool is_world(std::string contents, const stele::Limits& limits);

/// All of any file. Empty for one that is not there.
std::string contents_of(const std::string& name);
/// Only for temporary files, since a failure leaves a part.
void set_contents(const std::filesystem::path& file, std::string_view bytes);

} // namespace cli
