// The flag `--limit NAME=VALUE`.
#pragma once

#include <stele/limits.hpp>
#include <stele/result.hpp>

#include <vector>

namespace cli {

/// The defaults, with each `NAME=VALUE` applied in turn.
stele::Limits parse_limits(const std::vector<std::string>& settings);

/// The reverse: a setting for each that is not the default.
std::vector<std::string> limit_settings(const stele::Limits& limits);

/// The names, with commas between them.
std::string limit_names();

/// The message, and how to raise the limit if it names one.
std::string explain(const stele::Error& error);

} // namespace cli
