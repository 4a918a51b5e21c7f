// Patterns as .gitattributes has them.
#pragma once

#include <string>

namespace cli {

/// Matches only the file with this path from the top.
std::string pattern_of_file(const std::string& path);

/// Matches what the user meant by a pattern, a file or a folder; or it is trouble. The current
/// folder must be the top, and `prefix` leads to where the user is, with a slash at its end.
std::string pattern_of_word(const std::string& word, const std::string& prefix);

} // namespace cli
