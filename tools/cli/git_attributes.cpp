#include "git_attributes.hpp"

#include "git.hpp"
#include "git_options.hpp"
#include "git_patterns.hpp"
#include "outputs.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

namespace cli {
namespace {

using Paths = std::vector<std::string>;

constexpr const char* both_drivers = " diff=stele merge=stele";
constexpr const char* binary_line = "*.stele -text diff=stele merge=stele";
constexpr const char* any_json_line = "*.json diff=stele-json merge=stele";
constexpr const char* no_driver = " !diff !merge";

/// The lines of a file of attributes, of which later ones win. It keeps the file's line ends.
class AttributeFile {
  public:
    explicit AttributeFile(std::string name) : name_(std::move(name)) {
        std::string text = contents_of(name_);
        if (text.find('\0') != std::string::npos) {
            throw Trouble(name_ + ": git cannot read UTF-16 or UTF-32, so save it as UTF-8");
        }
        if (text.starts_with("\xEF\xBB\xBF")) byte_order_mark_ = text.substr(0, 3);
        if (text.find("\r\n") != std::string::npos) line_end_ = "\r\n";
        lines = split_at(text.substr(byte_order_mark_.size()), '\n');
        for (std::string& line : lines) {
            if (line.ends_with('\r')) line.pop_back();
        }
        saved_ = lines;
    }

    std::vector<std::string> lines;

    /// However its words are spaced.
    auto find(const std::string& wanted) {
        return std::ranges::find(lines, wanted, [](std::string line) {
            std::ranges::replace(line, '\t', ' ');
            std::vector<std::string> words = split_at(line, ' ');
            std::erase(words, "");
            return fmt::to_string(fmt::join(words, " "));
        });
    }
    bool has(const std::string& line) {
        return find(line) != lines.end() || std::ranges::count(lines, line) != 0;
    }

    /// Adds a line if it is not there. With `last`, one that is there moves to the end.
    void add(const std::string& line, bool last) {
        if (last) std::erase(lines, line);
        if (last || !has(line)) lines.push_back(line);
    }

    /// Takes out the lines with this ending that follow `heading`.
    std::set<std::string> take_after(const std::string& heading, const char* ending) {
        if (find(heading) == lines.end()) return {};
        const auto first = find(heading) + 1;
        const auto end = std::find_if(
            first, lines.end(), [&](const std::string& line) { return !line.ends_with(ending); });
        std::set<std::string> taken(first, end);
        lines.erase(first, end);
        return taken;
    }

    void save() {
        if (lines == saved_) return;
        std::string text = byte_order_mark_;
        for (const std::string& line : lines) text += line + line_end_;
        write_text(text, name_);
        saved_ = lines;
    }

  private:
    std::string name_;
    std::string byte_order_mark_;
    std::string line_end_ = "\n";
    std::vector<std::string> saved_;
};

/// The files that git tracks or does not ignore.
struct Survey {
    /// The first is any name at the top, so that the rule for all of them is seen.
    Paths binary_worlds{"any.stele"};
    Paths json_worlds;
    Paths other_json;
    /// Empty, not checked out, or not fetched from Git LFS.
    Paths unknown_json;

    explicit Survey(const stele::Limits& limits) {
        const Paths listed = git_lines({"ls-files", "-z", "--cached", "--others",
                                        "--exclude-standard", "--", "*.stele", ":(icase)*.json"},
                                       '\0');
        for (const std::string& path : std::set(listed.begin(), listed.end())) {
            list_for(path, limits).push_back(path);
        }
    }

  private:
    Paths& list_for(const std::string& path, const stele::Limits& limits) {
        if (path.ends_with(".stele")) return binary_worlds;
        const bool is_file =
            is_regular_file(std::filesystem::symlink_status(stele::utf8_path(path)));
        std::string contents = is_file ? contents_of(path) : "";
        if (contents.empty() || is_lfs_pointer(contents)) return unknown_json;
        return is_world(std::move(contents), limits) ? json_worlds : other_json;
    }
};

/// Whether the team has said where its JSON worlds are, and has no rule for all JSON.
bool goes_by_patterns(AttributeFile& file) {
    return !file.has(any_json_line) && std::ranges::any_of(file.lines, [](const std::string& line) {
        return line.ends_with(both_drivers) && line != binary_line && !line.starts_with('#');
    });
}

/// These go first, where they override nothing of the user's.
void cover_any_json(AttributeFile& file, const Survey& survey) {
    if (!file.has(any_json_line)) file.lines.insert(file.lines.begin(), any_json_line);
    const std::set<std::string> before = file.take_after(any_json_line, no_driver);
    std::set<std::string> left_to_git;
    for (const std::string& path : survey.other_json) {
        left_to_git.insert(pattern_of_file(path) + no_driver);
    }
    for (const std::string& path : survey.unknown_json) {
        const std::string line = pattern_of_file(path) + no_driver;
        if (before.contains(line)) left_to_git.insert(line);
    }
    file.lines.insert(file.find(any_json_line) + 1, left_to_git.begin(), left_to_git.end());
}

/// Names each world that lacks a driver, unless the user has said that it is never to be merged.
void name_json_worlds(AttributeFile& file, const Paths& worlds) {
    const std::vector<std::string> diffs = attribute_of("diff", worlds);
    const std::vector<std::string> merges = attribute_of("merge", worlds);
    for (std::size_t i = 0; i < worlds.size(); ++i) {
        if (merges[i] == "unset" || merges[i] == "binary") continue;
        if (diffs[i] != "stele" || merges[i] != "stele") {
            file.add(pattern_of_file(worlds[i]) + both_drivers, true);
        }
    }
}

/// Gives git's diff back to a file that was named as a world, and is now something else.
void unname_other_json(AttributeFile& file, const Paths& others) {
    for (const std::string& path : others) {
        std::erase(file.lines, pattern_of_file(path) + both_drivers);
    }
}

/// They have a line of their own, since `git lfs track` replaces the one that has its pattern.
void set_keys(AttributeFile& file, const std::vector<std::string>& keys) {
    const std::string start = fmt::format("* {}=", git_key_attribute);
    const std::string none = fmt::format("* -{}", git_key_attribute);
    const auto old = std::ranges::find_if(file.lines, [&](const std::string& line) {
        return line.starts_with(start) || line == none;
    });
    (old == file.lines.end() ? file.lines.emplace_back() : *old) = start + keys_as_attribute(keys);
}

bool any_is_merged_by_lfs(const Paths& paths) {
    return std::ranges::count(attribute_of("merge", paths), "lfs") != 0;
}

/// `git lfs track` names drivers of its own, which do not exist. These lines, for the clone's own
/// file of attributes, win over those. They cover only what stele is to merge anyway.
std::vector<std::string> lines_against_lfs(const Survey& survey) {
    std::vector<std::string> lines;
    const auto is_ours = [](const std::string& driver) {
        return driver == "stele" || driver == "lfs";
    };
    Paths paths = survey.json_worlds;
    if (std::ranges::all_of(attribute_of("merge", survey.binary_worlds), is_ours)) {
        lines.push_back(std::string("*.stele") + both_drivers);
    } else {
        paths.insert(paths.end(), survey.binary_worlds.begin() + 1, survey.binary_worlds.end());
    }
    const std::vector<std::string> merges = attribute_of("merge", paths);
    for (std::size_t i = 0; i < paths.size(); ++i) {
        if (is_ours(merges[i])) lines.push_back(pattern_of_file(paths[i]) + both_drivers);
    }
    return lines;
}

} // namespace

std::vector<std::string> attribute_of(const char* name, const std::vector<std::string>& paths) {
    std::string input;
    for (const std::string& path : paths) input += path + '\0';
    // For each it prints the path, the name and the value.
    const std::vector<std::string> words =
        split_at(git({"check-attr", "-z", "--stdin", name}, input).value_or(""), '\0');
    if (words.size() != paths.size() * 3) throw Trouble("git could not read its attributes");
    std::vector<std::string> values;
    for (std::size_t i = 2; i < words.size(); i += 3) values.push_back(words[i]);
    return values;
}

bool update_attributes(const std::vector<std::string>& patterns,
                       const std::vector<std::string>& keys, const stele::Limits& limits) {
    if (std::filesystem::is_symlink(".gitattributes")) {
        throw Trouble(".gitattributes is a symbolic link, which git does not follow");
    }
    AttributeFile file(".gitattributes");
    const std::vector<std::string> before = file.lines;
    const Survey survey(limits);

    // Git has to be asked what the committed rules say by themselves.
    const std::string heading =
        "# From `stele git-setup`, so that `git lfs track` keeps these drivers";
    const std::string own_name = git_lines({"rev-parse", "--git-path", "info/attributes"}).at(0);
    AttributeFile own(own_name);
    own.take_after(heading, both_drivers);
    std::erase(own.lines, heading);
    own.save();

    const bool any_json = file.has(any_json_line) || (patterns.empty() && !goes_by_patterns(file));
    if (any_json) cover_any_json(file, survey);
    unname_other_json(file, survey.other_json);
    file.add(binary_line, any_is_merged_by_lfs(survey.binary_worlds));
    const bool after_lfs = any_is_merged_by_lfs(survey.json_worlds);
    for (const std::string& pattern : patterns) file.add(pattern + both_drivers, after_lfs);
    if (!keys.empty()) set_keys(file, keys);
    file.save();
    if (any_json || patterns.empty()) name_json_worlds(file, survey.json_worlds);
    file.save();

    if (std::ranges::count(git_lines({"--list-cmds=main,others"}), "lfs") != 0) {
        own.lines.push_back(heading);
        std::ranges::copy(lines_against_lfs(survey), std::back_inserter(own.lines));
        std::filesystem::create_directories(stele::utf8_path(own_name).parent_path());
        own.save();
    }
    return file.lines != before;
}

} // namespace cli
