// Which files git hands to stele.
//
// Git chooses a driver by a file's name, never by its contents, and a driver cannot hand a file
// back. A world that is added later must not be merged as text. So every `*.json` goes to drivers
// that look inside it, except those that have been seen to be something else.
#pragma once

#include <stele/limits.hpp>

#include <string>
#include <vector>

namespace cli {

/// Brings `.gitattributes` up to date, and returns whether it changed. The current folder must be
/// the top. `patterns` are as that file has them. Any `keys` replace those that it has.
bool update_attributes(const std::vector<std::string>& patterns,
                       const std::vector<std::string>& keys, const stele::Limits& limits);

/// What the attribute is for each file: its value, `set`, `unset` or `unspecified`.
std::vector<std::string> attribute_of(const char* name, const std::vector<std::string>& paths);

} // namespace cli
