// Running git, which also runs this tool, through the shell.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace cli {

/// A command line in which each word stands for itself.
std::string shell_line(const std::vector<std::string>& words);

/// What it printed, without the last newline; nothing if it failed.
std::optional<std::string> run_program(const std::vector<std::string>& words);

} // namespace cli
