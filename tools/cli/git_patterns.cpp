#include "git_patterns.hpp"

#include "console.hpp"
#include "git.hpp"

#include <stele/text.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace cli {
namespace {

[[noreturn]] void refuse_pattern(const std::string& word, const char* reason) {
    throw Trouble(fmt::format("\"{}\" cannot be a pattern of git's: {}", word, reason));
}

std::string without_wildcards(const std::string& path) {
    std::string pattern = path.starts_with('!') ? "\\" : "";
    for (const char letter : path) {
        if (std::string_view("*?[\\").find(letter) != std::string_view::npos) pattern += '\\';
        pattern += letter;
    }
    return pattern;
}

/// As the first word of a line, in the quotes of C if it needs them.
std::string as_first_word(const std::string& pattern) {
    const auto is_plain = [](unsigned char code) {
        return code > ' ' && code != '"' && code != '#';
    };
    if (std::ranges::all_of(pattern, is_plain)) return pattern;
    std::string word = "\"";
    for (const char letter : pattern) {
        const auto code = static_cast<unsigned char>(letter);
        if (letter == '"' || letter == '\\') word += '\\';
        word += code < ' ' ? fmt::format("\\{:03o}", code) : std::string(1, letter);
    }
    return word + '"';
}

bool matches_a_file(const std::string& glob) {
    return !git_lines({"ls-files", "--cached", "--others", "--", ":(glob)" + glob}).empty();
}

/// From the top, with no `.`, `..` or empty step, and no slash at either end.
std::string path_from_top(const std::string& word, const std::string& prefix) {
    const std::string top = std::filesystem::current_path().generic_string() + '/';
    const std::string whole = (word + '/').starts_with(top) ? (word + '/').substr(top.size())
                              : word == "." || word.starts_with("./") || word.starts_with("../")
                                  ? prefix + word
                                  : word;
    std::vector<std::string> steps;
    for (const std::string& step : split_at(whole, '/')) {
        if (step == "..") {
            if (steps.empty()) refuse_pattern(word, "it leads out of the repository");
            steps.pop_back();
        } else if (!step.empty() && step != ".") {
            steps.push_back(step);
        }
    }
    return fmt::to_string(fmt::join(steps, "/"));
}

/// For a word that is not the name of a file or a folder.
void check_wildcards(const std::string& word) {
    if (word.starts_with('!')) refuse_pattern(word, "git allows no negative ones for attributes");
    for (std::size_t at = 0; at < word.size(); ++at) {
        if (word[at] == '[' && word.find(']', at + 2) == std::string::npos) {
            refuse_pattern(word, "it has a [ with no ]");
        }
        if (word[at] == '{' && word.find(',', at) < word.find('}', at)) {
            refuse_pattern(word, "git does not expand braces, so give each pattern by itself");
        }
        if (word[at] != '\\') continue;
        ++at;
        if (word.find_first_of("[]{?#! ", at) != at) {
            refuse_pattern(word, "write / after a folder, and [*] for a star in a name");
        }
    }
}

} // namespace

std::string pattern_of_file(const std::string& path) {
    return as_first_word(without_wildcards('/' + path));
}

std::string pattern_of_word(const std::string& word, const std::string& prefix) {
    if (word.empty() || stele::printable(word) != word) {
        refuse_pattern(word, "it is empty, or has a character that cannot be printed");
    }
    const std::string path = path_from_top(word, prefix);
    if (path.empty()) return "/**/*.json";
    // Without a slash, git looks for the name in every folder.
    const bool anywhere = word.find('/') == std::string::npos;
    const std::string anchor = anywhere || path.find('/') != std::string::npos ? "" : "/";
    const std::filesystem::path file = stele::utf8_path(path);
    std::error_code unknown;
    if (file.has_root_name()) refuse_pattern(word, "it leads out of the repository");
    if (std::filesystem::is_directory(file, unknown)) {
        return as_first_word(without_wildcards(path) + "/**/*.json");
    }
    if (std::filesystem::exists(file, unknown)) {
        return as_first_word(without_wildcards(anchor + path));
    }
    check_wildcards(word);
    const std::string glob = anywhere ? "**/" + path : path;
    if (word.ends_with('/') || (!matches_a_file(glob) && matches_a_file(glob + "/**"))) {
        return as_first_word(glob + "/**/*.json");
    }
    if (path.find_first_of(".*", path.rfind('/') + 1) == std::string::npos &&
        !matches_a_file(glob)) {
        refuse_pattern(word, "no file has that name; for a folder, end it with /");
    }
    // Git would take a line that starts with `[attr]` for the definition of a macro.
    if (path.starts_with("[attr]")) return as_first_word(anywhere ? glob : '/' + path);
    return as_first_word(word.starts_with('/') ? '/' + path : anchor + path);
}

} // namespace cli
