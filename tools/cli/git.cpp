#include "git.hpp"

#include "console.hpp"
#include "native/system.hpp"

#include <algorithm>
#include <cctype>
#include <fstream>
#include <sstream>

namespace cli {

std::string shell_line(const std::vector<std::string>& words) {
    const auto is_plain = [](unsigned char letter) {
        return std::isalnum(letter) != 0 || letter == '-' || letter == '.' || letter == '/' ||
               letter == '_';
    };
    std::string line;
    for (const std::string& word : words) {
        const std::string quote = !word.empty() && std::ranges::all_of(word, is_plain) ? "" : "'";
        line += line.empty() ? quote : ' ' + quote;
        for (const char letter : word) line += letter == '\'' ? R"('\'')" : std::string(1, letter);
        line += quote;
    }
    return line;
}

std::optional<std::string> git(const std::vector<std::string>& words) {
    return output_of("git", words);
}

std::vector<std::string> git_lines(const std::vector<std::string>& words) {
    std::vector<std::string> lines;
    std::istringstream text(git(words).value_or(""));
    for (std::string line; std::getline(text, line);) lines.push_back(line);
    return lines;
}

std::string contents_of(const std::string& name) {
    const std::filesystem::path path = stele::utf8_path(name);
    const std::ifstream file(path, std::ios::binary);
    if (!file && std::filesystem::exists(path)) throw Trouble(name + ": cannot read");
    return (std::ostringstream() << file.rdbuf()).str();
}

} // namespace cli
