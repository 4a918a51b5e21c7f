#include "format/json/tree.hpp"

#include "base/support.hpp"
#include "base/text.hpp"
#include "schema/value_text.hpp"

#include <algorithm>

namespace stele::detail {
namespace {

constexpr std::size_t longest_path = 160;

/// An open container, and how far into it the text has come.
struct Level {
    bool object = false;
    std::size_t index = 0;
    /// The last string of an object, and whether a colon has made it the key.
    std::string_view key{};
    bool keyed = false;
};

/// Just past `end`, or the end of the text.
std::size_t past(std::string_view text, std::string_view end, std::size_t from) {
    const std::size_t found = text.find(end, from);
    return found == std::string_view::npos ? text.size() : found + end.size();
}

std::vector<Level> open_levels(std::string_view text) {
    std::vector<Level> levels;
    for (std::size_t at = 0; at < text.size();) {
        const char sign = text[at++];
        if (sign == '{' || sign == '[') {
            levels.push_back({sign == '{'});
        } else if (sign == '/') {
            at = past(text, text.substr(at).starts_with('*') ? "*/" : "\n", at + 1);
        } else if (levels.empty()) {
            continue;
        } else if (sign == '}' || sign == ']') {
            levels.pop_back();
        } else if (sign == ',') {
            levels.back() = {levels.back().object, levels.back().index + 1};
        } else if (sign == ':') {
            levels.back().keyed = true;
        } else if (sign == '"') {
            const std::size_t first = at;
            while (at < text.size() && text[at] != '"') at += text[at] == '\\' ? 2U : 1U;
            if (!levels.back().keyed) levels.back().key = text.substr(first, at - first);
            ++at;
        }
    }
    return levels;
}

} // namespace

std::string json_place(std::string_view source, std::size_t offset) {
    const std::string_view before = source.substr(0, offset);
    std::string path;
    for (const Level& level : open_levels(before)) {
        if (!level.object) path += cat("[", level.index, "]");
        if (level.keyed) path += field_step(printable(level.key.substr(0, longest_path)));
    }
    if (path.starts_with('.')) path.erase(0, 1);
    const std::string_view line = before.substr(before.rfind('\n') + 1);
    const std::size_t column = characters_in(line);
    return cat("line ", std::ranges::count(before, '\n') + 1, ", column ", column + 1,
               path.empty() ? "" : cat(" (", cut_short(path, longest_path), ")"));
}

} // namespace stele::detail
