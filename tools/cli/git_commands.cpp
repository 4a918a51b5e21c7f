// Setting a repository up, and what git then calls.
#include "commands.hpp"
#include "diff_commands.hpp"
#include "shell.hpp"
#include "terminal.hpp"

#include <stele/show.hpp>
#include <stele/store.hpp>
#include <stele/text.hpp>

#include <fmt/core.h>

#include <fstream>
#include <sstream>

namespace cli {
namespace {

using stele::Snapshot;

/// All of any file. Nothing for one that is not there.
std::string contents_of(const std::filesystem::path& path) {
    const std::ifstream file(path, std::ios::binary);
    if (!file && std::filesystem::exists(path)) throw Trouble(path.string() + ": cannot read");
    return (std::ostringstream() << file.rdbuf()).str();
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
std::string listing_of(const Snapshot& world) {
    std::string text = fmt::format("hash {}\n", stele::to_hex(world.hash()));
    for (const auto& [key, value] : world.metadata())
        text += fmt::format("metadata {} = {}\n", stele::printable(key),
                            to_string(stele::Value(value)));
    text += fmt::format("schema version {}\n", world.schema().version());
    for (const auto& [name, version] : world.schema().modules())
        text += fmt::format("    module {}, version {}\n", name, version);
    for (const stele::Role role : stele::roles) {
        for (const stele::Declaration* type : world.schema().declarations(role))
            text += fmt::format("    {} {}  {}\n", to_string(role), type->name, to_string(*type));
    }
    return text + to_text(world);
}

/// A failure would end `git log`, so a file that cannot be read is shown as it is, or by its error.
int git_text(const std::string& file, const Arguments& arguments) {
    const std::string text = contents_of(file);
    const std::span<const std::byte> bytes = std::as_bytes(std::span(text));
    const stele::Result<Snapshot> world = stele::from_bytes(bytes, arguments.limits);
    print(world ? listing_of(*world)
          : stele::identify(bytes) == stele::FileKind::binary
              ? stele::printable(world.error().message()) + '\n'
              : text);
    return success;
}

/// The words are a path; unless that is unmerged, a file, hash and mode for each side; and after a
/// rename, the new path.
int git_diff(std::span<const std::string> words, const Arguments& arguments) {
    const std::string path = stele::printable(words[0]);
    if (words.size() < 7) {
        print(fmt::format("* Unmerged path {}\n", path));
        return success;
    }
    print(fmt::format("diff --stele a/{} b/{}\n", path,
                      words.size() > 7 ? stele::printable(words[7]) : path));
    try {
        const auto read = [&](const std::string& file) {
            return file == "/dev/null" ? Snapshot() : read_world(file, arguments.limits);
        };
        const Snapshot before = read(words[1]);
        const Snapshot after = read(words[4]);
        const stele::Diff changes = compare_worlds(before, after, arguments);
        const bool color = run_program({"git", "config", "--get-colorbool", "color.diff",
                                        text_style({}).color ? "true" : "false"}) == "true";
        print(to_text(changes, {color}));
        if (before.metadata() != after.metadata()) print("~ metadata\n");
    } catch (const Trouble& failure) {
        print(fmt::format("cannot be compared: {}\n", stele::printable(failure.what())));
    }
    return success;
}

/// The words are the files of the base, ours and theirs, the size of conflict markers, and the
/// path.
int git_merge(std::span<const std::string> words, Arguments arguments) {
    const std::string& path = words[4];
    if (!is_world(words[1], arguments.limits) && !is_world(words[2], arguments.limits)) {
        const bool clean =
            run_program({"git", "merge-file", "--marker-size", words[3], "-L", "ours", "-L", "base",
                         "-L", "theirs", "--", words[1], words[0], words[2]})
                .has_value();
        return clean ? success : different;
    }
    const std::string quoted = shell_line({path});
    const std::string take_one = fmt::format(
        "to keep one side's whole file: git checkout --ours -- {} (or --theirs)", quoted);
    const bool has_base = std::filesystem::file_size(words[0]) != 0;
    if (!has_base && arguments.keys.empty()) {
        complain(fmt::format("{}: both branches added it, so there is nothing to merge from; {}",
                             path, take_one));
        return different;
    }
    const auto read = [&](const std::string& file, const char* side) {
        const std::string text = read_text(file, arguments.limits);
        const std::span<const std::byte> bytes = std::as_bytes(std::span(text));
        return Source{
            must_in(fmt::format("{} ({})", path, side), stele::from_bytes(bytes, arguments.limits)),
            stele::identify(bytes)};
    };
    arguments.output = words[1];
    arguments.conflicts = path + ".conflicts";
    const Snapshot base = has_base ? read(words[0], "base").world : Snapshot();
    const Source ours = read(words[1], "ours");
    if (merge_worlds(base, ours, read(words[2], "theirs").world, arguments)) return success;
    complain(fmt::format("{} is left as ours has it. Set each \"choice\" in {} to \"ours\" or "
                         "\"theirs\", and then run",
                         path, *arguments.conflicts));
    complain(fmt::format("  git checkout --merge -- {0} && git add -- {0}", quoted));
    return different;
}

int git_driver(const Arguments& arguments) {
    const std::vector<std::string>& words = arguments.rest;
    if (arguments.first == "text" && words.size() == 1) return git_text(words[0], arguments);
    if (arguments.first == "diff") return git_diff(words, arguments);
    if (arguments.first == "merge" && words.size() == 5) return git_merge(words, arguments);
    throw Trouble("git-driver is for git to call; run `stele git-setup`");
}

/// Later lines win. So the rule for all JSON goes first, where it overrides nothing of the user's.
std::string with_attributes(std::string text, const std::vector<std::string>& patterns) {
    const auto lacks = [&](const std::string& line) {
        std::string lines = '\n' + text + '\n';
        std::erase(lines, '\r');
        return lines.find('\n' + line + '\n') == std::string::npos;
    };
    if (const std::string line = "*.json diff=stele-json merge=stele";
        patterns.empty() && lacks(line)) {
        text.insert(text.starts_with("\xEF\xBB\xBF") ? 3 : 0, line + '\n');
    }
    std::vector<std::string> lines{"*.stele -text diff=stele merge=stele"};
    for (const std::string& pattern : patterns) {
        const bool plain = pattern.find_first_of(" \"#") == std::string::npos;
        lines.push_back((plain ? pattern : to_json(stele::Value(pattern))) +
                        " diff=stele merge=stele");
    }
    for (const std::string& line : lines) {
        if (lacks(line)) text += (text.empty() || text.ends_with('\n') ? "" : "\n") + line + '\n';
    }
    return text;
}

int git_setup(const Arguments& arguments) {
    for (const std::string& word : arguments.rest) {
        if (word.empty() || stele::printable(word) != word)
            throw Trouble(fmt::format("\"{}\" cannot be a pattern of git's", word));
    }
    const std::optional<std::string> top = run_program({"git", "rev-parse", "--show-toplevel"});
    if (!top) throw Trouble("git-setup needs git, and has to be run in a repository's work tree");

    const std::filesystem::path program = arguments.program;
    const auto driver = [&](const char* job) {
        std::vector<std::string> words{
            program.has_parent_path()
                ? std::filesystem::absolute(program).lexically_normal().string()
                : arguments.program,
            "git-driver", job};
        for (const std::string& key : arguments.keys) words.push_back("--key=" + key);
        return shell_line(words) + " --";
    };
    std::string merger;
    for (const char letter : driver("merge")) merger.append(letter == '%' ? 2 : 1, letter);
    const std::string heading = "^([0-9]+v[0-9]+.*|[a-z].*)$";
    const std::vector<std::pair<std::string, std::string>> settings{
        {"diff.stele.command", driver("diff")},
        {"diff.stele.textconv", driver("text")},
        {"diff.stele.xfuncname", heading},
        {"diff.stele-json.textconv", driver("text")},
        {"diff.stele-json.xfuncname", heading},
        {"merge.stele.name", "stele's three-way merge of worlds"},
        {"merge.stele.driver", merger + " %O %A %B %L %P"}};
    for (const auto& [name, value] : settings) {
        if (!run_program({"git", "config", "--local", "--replace-all", name, value}))
            throw Trouble("git could not set " + name);
    }
    const std::filesystem::path attributes = std::filesystem::path(*top) / ".gitattributes";
    const std::string before = contents_of(attributes);
    const std::string after = with_attributes(before, arguments.rest);
    if (after != before) must(stele::save_text(after, attributes));
    if (arguments.json) {
        print_json(stele::Value::object(
            {{"attributes", attributes.string()}, {"changed", after != before}}));
    } else {
        print(after == before ? "This clone is set up.\n"
                              : "This clone is set up. Commit .gitattributes, and run this once in "
                                "every other clone.\n");
    }
    return success;
}

} // namespace

void declare_git_commands(Grammar& command) {
    Arguments& given = command.arguments();
    command("git-setup", "Make git diff, log -p and merge work on this repository's worlds",
            git_setup)
        .words("PATTERN",
               "Where the JSON worlds are, from the top; by default any *.json may be one", false)
        .keys()
        .json()
        .help("It changes .gitattributes and this clone's configuration. *.stele is always "
              "included, and JSON\n"
              "that is not a world is still compared and merged as text.",
              "git-setup 'levels/*.json'", false);
    command("git-driver", "What git calls after git-setup", git_driver)
        .word("JOB", given.first, "text, diff or merge")
        .words("WORD", "As git passes them to a textconv, a diff command, or a merge driver with "
                       "%O %A %B %L %P")
        .keys()
        .help("`text` prints a world for git to compare line by line, and any other file as it is.",
              "git-driver text level.stele", false);
}

} // namespace cli
