#include "commands.hpp"
#include "console.hpp"
#include "git.hpp"
#include "outputs.hpp"

#include <stele/text.hpp>

#include <fmt/format.h>

namespace cli {
namespace {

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

struct GitSetupArguments : CommonArguments {
    std::vector<std::string> patterns;
    std::vector<std::string> keys;
    bool json = false;

    void declare(Command& command) {
        command
            .words("PATTERN", patterns,
                   "Where the JSON worlds are, from the top; by default any *.json may be one",
                   false)
            .keys(keys)
            .json(json)
            .help("It changes .gitattributes and this clone's configuration. *.stele is always "
                  "included, and JSON\n"
                  "that is not a world is still compared and merged as text.",
                  "git-setup 'levels/*.json'", false);
    }
};

void configure(const GitSetupArguments& arguments) {
    const std::filesystem::path called = stele::utf8_path(arguments.grammar->program());
    const std::string tool =
        shell_line({called.has_parent_path()
                        ? std::filesystem::absolute(called).lexically_normal().generic_string()
                        : arguments.grammar->program()});
    std::string tool_for_merges;
    for (const char letter : tool) tool_for_merges.append(letter == '%' ? 2 : 1, letter);
    const auto set = [](const char* how, const std::string& name, const std::string& value) {
        if (!git({"config", "--local", how, name, value})) {
            throw Trouble("git could not set " + name);
        }
    };
    for (const std::string driver : {"diff.stele", "diff.stele-json"}) {
        set("--replace-all", driver + ".textconv", tool + " git-driver text --");
        set("--replace-all", driver + ".xfuncname", "^([0-9]+v[0-9]+.*|[a-z].*)$");
    }
    set("--replace-all", "diff.stele.command", tool + " git-driver diff --");
    set("--replace-all", "merge.stele.name", "stele's three-way merge of worlds");
    set("--replace-all", "merge.stele.driver",
        tool_for_merges + " git-driver merge -- %O %A %B %L %P");
    // Git takes a merge of several ancestors as it comes out, and a world has no markers to show a
    // conflict.
    set("--replace-all", "merge.stele.recursive", "binary");
    git({"config", "--local", "--unset-all", git_key_setting});
    for (const std::string& key : arguments.keys) set("--add", git_key_setting, key);
}

int git_setup(const GitSetupArguments& arguments) {
    for (const std::string& word : arguments.patterns) {
        if (word.empty() || stele::printable(word) != word) {
            throw Trouble(fmt::format("\"{}\" cannot be a pattern of git's", word));
        }
    }
    const std::vector<std::string> top = git_lines({"rev-parse", "--show-toplevel"});
    if (top.size() != 1) {
        throw Trouble("git-setup needs git, and has to be run in a repository's work tree");
    }
    configure(arguments);
    const std::filesystem::path attributes = stele::utf8_path(top[0]) / ".gitattributes";
    const std::string before = contents_of(top[0] + "/.gitattributes");
    const std::string after = with_attributes(before, arguments.patterns);
    if (after != before) write_text(after, top[0] + "/.gitattributes");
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

void declare_git_setup(Grammar& grammar) {
    grammar.add("git-setup", "Make git diff, log -p and merge work on this repository's worlds",
                git_setup);
}

} // namespace cli
