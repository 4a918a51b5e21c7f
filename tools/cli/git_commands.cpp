// What git calls once a repository is set up, and finishing a merge that had conflicts.
#include "commands.hpp"
#include "diff_commands.hpp"
#include "git.hpp"
#include "outputs.hpp"
#include "terminal.hpp"

#include <stele/show.hpp>
#include <stele/store.hpp>
#include <stele/text.hpp>

#include <fmt/format.h>

namespace cli {
namespace {

using stele::Snapshot;

std::vector<std::string> configured_keys() {
    return git_lines({"config", "--get-all", git_key_setting});
}

/// Git hands over every JSON file, and most are not worlds. One that says it is, but is broken, is.
bool is_world(const std::string& file, const stele::Limits& limits) {
    std::string text = contents_of(file);
    if (stele::identify(std::as_bytes(std::span(text))) == stele::FileKind::binary) return true;
    const stele::Result<Snapshot> world = stele::from_json(text, limits);
    std::erase(text, '\0');
    return world || (world.error().code() != stele::ErrorCode::foreign &&
                     text.find("\"stele-world\"") != std::string::npos);
}

/// Everything that a world has, for git to compare line by line.
void print_listing(const Snapshot& world) {
    std::string text = fmt::format("hash {}\n", stele::to_hex(world.hash()));
    for (const auto& [key, value] : world.metadata()) {
        text += fmt::format("metadata {} = {}\n", stele::printable(key),
                            to_string(stele::Value(value)));
    }
    text += fmt::format("schema version {}\n", world.schema().version());
    for (const auto& [name, version] : world.schema().modules()) {
        text += fmt::format("    module {}, version {}\n", name, version);
    }
    for (const stele::Role role : stele::roles) {
        for (const stele::Declaration* type : world.schema().declarations(role)) {
            text += fmt::format("    {} {}  {}\n", to_string(role), type->name, to_string(*type));
        }
    }
    print(text);
    stream_text(world, print);
}

/// A failure would end `git log`, so a file that cannot be read is shown as it is, or by its error.
int git_text(const std::string& file, const stele::Limits& limits) {
    const std::string text = contents_of(file);
    const std::span<const std::byte> bytes = std::as_bytes(std::span(text));
    const stele::Result<Snapshot> world = stele::from_bytes(bytes, limits);
    if (world) {
        print_listing(*world);
    } else {
        const bool binary = stele::identify(bytes) == stele::FileKind::binary;
        print(binary ? stele::printable(world.error().message()) + '\n' : text);
    }
    return success;
}

/// The words are a path; unless that is unmerged, a file, hash and mode for each side; and after a
/// rename, the new path.
int git_diff(std::span<const std::string> words, const stele::Limits& limits) {
    const std::string path = stele::printable(words[0]);
    if (words.size() < 7) {
        print(fmt::format("* Unmerged path {}\n", path));
        return success;
    }
    print(fmt::format("diff --stele a/{} b/{}\n", path,
                      words.size() > 7 ? stele::printable(words[7]) : path));
    try {
        // A side that is not there has a dot for its hash. What it has for a name varies.
        const auto read = [&](std::size_t side) {
            return words[side + 1] == "." ? Snapshot() : read_world(words[side], limits);
        };
        const Snapshot before = read(1);
        const Snapshot after = read(4);
        const stele::Diff changes = compare_worlds(before, after, {configured_keys(), {}, {}});
        const bool color = git({"config", "--get-colorbool", "color.diff",
                                text_style({}).color ? "true" : "false"}) == "true\n";
        print(to_text(changes, {color}));
        if (before.metadata() != after.metadata()) print("~ metadata\n");
    } catch (const Trouble& failure) {
        print(fmt::format("cannot be compared: {}\n", stele::printable(failure.what())));
    }
    return success;
}

/// The versions of one file that git wants merged.
class FileMerge {
  public:
    /// The texts are those of the base, which is empty if both sides added the file, ours and
    /// theirs.
    FileMerge(const std::string& path, const std::array<std::string, 3>& texts,
              const stele::Limits& limits, SideArguments prefer = {})
        : path_(path), conflicts_(path + ".conflicts"),
          options_{.keys = configured_keys(), .follow_renumbered = true, .limits = limits} {
        options_.prefer = preferred_side(prefer);
        if (texts[0].empty() && options_.keys.empty()) {
            throw Trouble(
                fmt::format("{}: both branches added it, so there is nothing to merge from; keep "
                            "one with `git checkout --ours -- {}` or `--theirs`",
                            path, shell_line({path})));
        }
        if (!texts[0].empty()) {
            base_ = parse_source(texts[0], path + " (base)", options_.limits).world;
        }
        ours_ = parse_source(texts[1], path + " (ours)", options_.limits);
        theirs_ = parse_source(texts[2], path + " (theirs)", options_.limits).world;
    }

    /// Any choices are from a merge that was given up, so it starts afresh. As with text, the file
    /// gets all that merges by itself.
    bool start(const std::string& output) const {
        // This refuses a file of that name which is not ours to replace.
        read_choices(conflicts_, options_.limits);
        const stele::Merge merged = must(stele::merge(base_, ours_.world, theirs_, options_));
        write_world({merged.world ? *merged.world : provisional(), ours_.form}, output,
                    options_.limits);
        return report(merged);
    }

    bool finish() const {
        // A clone that was not yet set up has left markers, and no world.
        if (contents_of(path_).find("\n<<<<<<< ") == std::string::npos) {
            const Snapshot present = read_world(path_, options_.limits);
            if (present.hash() != ours_.world.hash() && present.hash() != provisional().hash()) {
                throw Trouble(fmt::format(
                    "{0}: it has been edited since the merge; keep it as it is with `git add -- "
                    "{1}`, or drop the edits with `git checkout --ours -- {1}`",
                    path_, shell_line({path_})));
            }
        }
        stele::MergeOptions options = options_;
        options.decisions = read_choices(conflicts_, options_.limits);
        const stele::Merge merged = must(stele::merge(base_, ours_.world, theirs_, options));
        if (merged.world) write_world({*merged.world, ours_.form}, path_, options_.limits);
        return report(merged);
    }

  private:
    [[nodiscard]] Snapshot provisional() const {
        stele::MergeOptions options = options_;
        options.prefer = stele::Side::ours;
        return *must(stele::merge(base_, ours_.world, theirs_, options)).world;
    }

    [[nodiscard]] bool report(const stele::Merge& merged) const {
        print(to_text(merged));
        if (merged.world) {
            std::filesystem::remove(stele::utf8_path(conflicts_));
            return true;
        }
        write_text(to_json(merged), conflicts_, options_.limits);
        complain(fmt::format(
            R"({0} has our side of these for now. Set each "choice" in {1} to "ours" or "theirs", then run: stele git-resolve {2}{3})",
            path_, conflicts_, path_.starts_with('-') ? "-- " : "", shell_line({path_})));
        return false;
    }

    std::string path_;
    std::string conflicts_;
    stele::MergeOptions options_;
    Snapshot base_;
    Source ours_{};
    Snapshot theirs_;
};

/// The words are the files of the base, ours and theirs, the size of conflict markers, and the
/// path.
bool git_merge(std::span<const std::string> words, const stele::Limits& limits) {
    if (!is_world(words[1], limits) && !is_world(words[2], limits)) {
        return git({"merge-file", "--marker-size", words[3], "-L", "ours", "-L", "base", "-L",
                    "theirs", "--", words[1], words[0], words[2]})
            .has_value();
    }
    return FileMerge(words[4],
                     {contents_of(words[0]), contents_of(words[1]), contents_of(words[2])}, limits)
        .start(words[1]);
}

struct GitDriverArguments : CommonArguments {
    std::string job;
    std::vector<std::string> words;

    void declare(Command& command) {
        command.word("JOB", job, "text, diff or merge")
            .words("WORD", words,
                   "As git passes them to a textconv, a diff command, or a merge driver with %O %A "
                   "%B %L %P")
            .help("`text` prints a world for git to compare line by line, and any other file as it "
                  "is.",
                  "git-driver text level.stele", false);
    }
};

int git_driver(const GitDriverArguments& arguments) {
    const std::vector<std::string>& words = arguments.words;
    if (arguments.job == "text" && words.size() == 1) return git_text(words[0], arguments.limits);
    if (arguments.job == "diff") return git_diff(words, arguments.limits);
    if (arguments.job == "merge" && words.size() == 5) {
        return git_merge(words, arguments.limits) ? success : different;
    }
    throw Trouble("git-driver is for git to call; run `stele git-setup`");
}

struct GitResolveArguments : CommonArguments {
    std::vector<std::string> files;
    SideArguments prefer;

    void declare(Command& command) {
        command.words("FILE", files, "Each has its choices in FILE.conflicts")
            .sides(prefer)
            .help("Once every conflict of a file is decided, it writes the file, adds it, and "
                  "removes FILE.conflicts.",
                  "git-resolve level.stele", false);
    }
};

bool resolve_file(const std::string& path, const GitResolveArguments& arguments) {
    std::array<std::string, 3> texts;
    // Each line is a mode, a hash, the number of a side from 1, a tab and the path.
    for (const std::string& line :
         git_lines({"--literal-pathspecs", "ls-files", "--unmerged", "--", path})) {
        const std::size_t hash = line.find(' ') + 1;
        const std::size_t tab = line.find('\t');
        const std::optional<std::string> text =
            git({"cat-file", "blob", line.substr(hash, tab - 2 - hash)});
        if (!text) throw Trouble(path + ": git could not read its versions");
        texts.at(static_cast<std::size_t>(line.at(tab - 1) - '1')) = *text;
    }
    if (texts[1].empty() || texts[2].empty()) {
        throw Trouble(path + ": git has no unmerged versions of it from both sides");
    }
    if (!FileMerge(path, texts, arguments.limits, arguments.prefer).finish()) return false;
    if (!git({"--literal-pathspecs", "add", "--", path})) {
        throw Trouble(path + ": it is merged, but git could not add it");
    }

    print(fmt::format("{}: merged and added\n", stele::printable(path)));
    return true;
}

int git_resolve(const GitResolveArguments& arguments) {
    int status = success;
    for (const std::string& path : arguments.files) {
        if (!resolve_file(path, arguments)) status = different;
    }
    return status;
}

} // namespace

void declare_git_commands(Grammar& grammar) {
    grammar.add("git-resolve", "Finish git's merge of worlds that had conflicts", git_resolve);
    grammar.add("git-driver", "What git calls after git-setup", git_driver);
}

} // namespace cli
