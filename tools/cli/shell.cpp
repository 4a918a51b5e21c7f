#include "shell.hpp"

#include <algorithm>
#include <cctype>
#include <cstdio>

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

std::optional<std::string> run_program(const std::vector<std::string>& words) {
    std::FILE* pipe = ::popen(shell_line(words).c_str(), "r");
    if (pipe == nullptr) return std::nullopt;
    std::string output;
    for (int letter = std::fgetc(pipe); letter != EOF; letter = std::fgetc(pipe))
        output += static_cast<char>(letter);
    if (output.ends_with('\n')) output.pop_back();
    return ::pclose(pipe) == 0 ? std::optional(output) : std::nullopt;
}

} // namespace cli
