#include "git_options.hpp"

#include "console.hpp"
#include "git.hpp"
#include "git_history.hpp"
#include "upgrade.hpp"

#include <fmt/format.h>

#include <charconv>

namespace cli {
namespace {

std::string without_percent_escapes(std::string_view text) {
    std::string plain;
    for (; !text.empty(); text.remove_prefix(1)) {
        unsigned char code = 0;
        const bool escaped =
            text.size() > 2 && text[0] == '%' &&
            std::from_chars(text.data() + 1, text.data() + 3, code, 16).ptr == text.data() + 3;
        plain += escaped ? static_cast<char>(code) : text[0];
        if (escaped) text.remove_prefix(2);
    }
    return plain;
}

} // namespace

std::string keys_as_attribute(const std::vector<std::string>& keys) {
    std::string value;
    for (const std::string& key : keys) {
        if (!value.empty()) value += ',';
        for (const char letter : key) {
            const auto code = static_cast<unsigned char>(letter);
            const bool plain = code > ' ' && letter != ',' && letter != '%';
            value += plain ? std::string(1, letter) : fmt::format("%{:02X}", code);
        }
    }
    return value;
}

std::vector<std::string> git_keys(const std::string& path) {
    const std::vector<std::string> found =
        git_lines({"check-attr", "-z", git_key_attribute, "--", path}, '\0');
    if (found.size() != 3 || found[2] == "unspecified") {
        return git_lines({"config", "--get-all", git_key_setting});
    }
    if (found[2] == "unset") return {};
    std::vector<std::string> keys = split_at(found[2], ',');
    for (std::string& key : keys) key = without_percent_escapes(key);
    return keys;
}

stele::MergeOptions git_merge_options(const std::string& path, const Blobs& blobs,
                                      const stele::Limits& limits) {
    stele::MergeOptions options{.keys = git_keys(path), .limits = limits, .threads = 0};
    options.history = [path, ids = blob_ids(blobs), limits](const stele::VersionSink& sink,
                                                            bool from_first) {
        give_git_history(path, ids, limits, sink, from_first);
    };
    // With `--local` git follows no include, so no committed file can name a command.
    const std::vector<std::string> command =
        git_lines({"config", "--local", "-z", "--get", git_upgrade_setting}, '\0');
    if (!command.empty() && !command[0].empty()) {
        const std::vector<std::string> up = git_lines({"rev-parse", "--show-cdup"});
        options.upgrade = upgrade_by(command[0], "./" + (up.empty() ? "" : up[0]), limits);
    }
    return options;
}

} // namespace cli
