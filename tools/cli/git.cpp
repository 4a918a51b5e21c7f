#include "git.hpp"

#include "console.hpp"
#include "native/system.hpp"
#include "temporary_folder.hpp"

#include <stele/codec.hpp>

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

std::optional<std::string> git(const std::vector<std::string>& words, std::string_view input) {
    const TemporaryFolder folder;
    set_contents(folder / "input", input);
    return output_of("git", words, folder / "input");
}

std::vector<std::string> git_lines(const std::vector<std::string>& words, char end) {
    return split_at(git(words).value_or(""), end);
}

std::vector<std::string> split_at(const std::string& text, char end) {
    std::vector<std::string> lines;
    std::istringstream stream(text);
    for (std::string line; std::getline(stream, line, end);) lines.push_back(line);
    return lines;
}

bool is_lfs_pointer(std::string_view blob) {
    return blob.size() < 1024 && blob.starts_with("version ") &&
           blob.find("\noid sha256:") != std::string_view::npos;
}

std::string blob_contents(std::string blob, const std::string& name) {
    if (!is_lfs_pointer(blob)) return blob;
    // These settings keep files out of a checkout, but this one is needed.
    set_environment("GIT_LFS_SKIP_SMUDGE", "0");
    std::optional<std::string> contents =
        git({"-c", "lfs.fetchinclude=", "-c", "lfs.fetchexclude=", "lfs", "smudge"}, blob);
    if (!contents || is_lfs_pointer(*contents)) {
        throw Trouble(name + ": it is kept in Git LFS, which could not get it; install git-lfs, "
                             "and run `git lfs fetch --all`");
    }
    return std::move(*contents);
}

std::string lfs_pointer_to(std::string_view contents, const std::string& name) {
    const std::optional<std::string> pointer = git({"lfs", "clean"}, contents);
    if (!pointer || !is_lfs_pointer(*pointer)) throw Trouble(name + ": Git LFS could not store it");
    return *pointer;
}

bool is_world(std::string contents, const stele::Limits& limits) {
    if (stele::identify(std::as_bytes(std::span(contents))) == stele::FileKind::binary) return true;
    const stele::Result<stele::Snapshot> world = stele::from_json(contents, limits);
    std::erase(contents, '\0');
    return world || (world.error().code() != stele::ErrorCode::foreign &&
                     contents.find("\"stele-world\"") != std::string::npos);
}

std::string contents_of(const std::string& name) {
    const std::filesystem::path path = stele::utf8_path(name);
    const std::ifstream file(path, std::ios::binary);
    if (!file && std::filesystem::exists(path)) throw Trouble(name + ": cannot read");
    return (std::ostringstream() << file.rdbuf()).str();
}

void set_contents(const std::filesystem::path& file, std::string_view bytes) {
    std::ofstream stream(file, std::ios::binary);
    for (std::size_t at = 0; at < bytes.size(); at += largest_write) {
        stream << bytes.substr(at, largest_write);
    }
    stream.close();
    if (!stream) throw Trouble(file.string() + ": cannot write");
}

} // namespace cli
