#include "commands.hpp"
#include "console.hpp"
#include "git.hpp"
#include "git_attributes.hpp"
#include "git_config.hpp"
#include "git_options.hpp"
#include "git_patterns.hpp"
#include "upgrade.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace cli {
namespace {

struct GitSetupArguments : CommonArguments {
    std::vector<std::string> patterns;
    std::vector<std::string> keys;
    std::optional<std::string> upgrade;
    bool json = false;

    void declare(Command& command) {
        command
            .words("PATTERN", patterns,
                   "Where the JSON worlds are, from the top; by default they are found by content",
                   false)
            .keys(keys)
            .option("--upgrade", upgrade, "COMMAND", upgrade_help)
            .json(json)
            .help("It changes .gitattributes, which also keeps --key, and this clone's "
                  "configuration, which keeps\n"
                  "--upgrade. *.stele is always included. Run it again after adding JSON files.",
                  "git-setup 'levels/*.json'", false);
    }
};

/// The keys that stele 1 kept in this clone, unless the repository has its own by now.
std::vector<std::string> keys_to_commit() {
    std::vector<std::string> kept = git_lines({"config", "--get-all", git_key_setting});
    if (attribute_of(git_key_attribute, {"any.stele"})[0] == "unspecified") return kept;
    if (!kept.empty() && kept != git_keys("any.stele")) {
        complain(
            fmt::format(".gitattributes now says what to match by, and not this clone's key {}",
                        fmt::join(kept, ", ")));
    }
    return {};
}

int git_setup(const GitSetupArguments& arguments) {
    for (const std::string& key : arguments.keys) {
        if (key.find_first_of(".[") == std::string::npos) {
            throw Trouble(fmt::format("--key takes TYPE.FIELD, not \"{}\"", key));
        }
    }
    const std::vector<std::string> place =
        git_lines({"rev-parse", "--show-toplevel", "--show-prefix"});
    if (place.size() != 2) {
        throw Trouble("git-setup needs git, and has to be run in a repository's work tree");
    }
    const std::string tool = tool_command(arguments.grammar->program());
    const std::filesystem::path top = stele::utf8_path(place[0]);
    std::filesystem::current_path(top);
    std::vector<std::string> patterns = arguments.patterns;
    for (std::string& word : patterns) word = pattern_of_word(word, place[1]);

    const bool changed = update_attributes(
        patterns, arguments.keys.empty() ? keys_to_commit() : arguments.keys, arguments.limits);
    set_diff_drivers(tool);
    set_merge_drivers(tool);
    if (!arguments.keys.empty()) unset_setting(git_key_setting);
    if (arguments.upgrade == "") {
        unset_setting(git_upgrade_setting);
    } else if (arguments.upgrade) {
        set_setting(git_upgrade_setting, *arguments.upgrade);
    }
    if (arguments.json) {
        print_json(stele::Value::object(
            {{"attributes", (top / ".gitattributes").string()}, {"changed", changed}}));
    } else {
        print(changed ? "This clone is set up. Commit .gitattributes, and run this once in every "
                        "other clone.\n"
                      : "This clone is set up.\n");
    }
    return success;
}

} // namespace

void declare_git_setup(Grammar& grammar) {
    grammar.add("git-setup", "Make git diff, log -p and merge work on this repository's worlds",
                git_setup);
}

} // namespace cli
