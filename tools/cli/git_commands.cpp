// What git calls once a repository is set up, and finishing a merge that had conflicts.
#include "commands.hpp"
#include "diff_commands.hpp"
#include "git_config.hpp"
#include "git_diff.hpp"
#include "git_merge.hpp"

namespace cli {
namespace {

struct GitDriverArguments : CommonArguments {
    std::string job;
    std::vector<std::string> words;

    void declare(Command& command) {
        command.word("JOB", job, "text, diff, merge or ancestors")
            .words("WORD", words,
                   "As git passes them to a textconv, a diff command, or a merge driver with %O %A "
                   "%B %L %P %S %X %Y")
            .help("`text` prints a world for git to compare line by line, and any other file as it "
                  "is.",
                  "git-driver text level.stele", false);
    }
};

int git_driver(const GitDriverArguments& arguments) {
    const std::vector<std::string>& words = arguments.words;
    // A clone that stele 1 set up passes no labels.
    const bool of_merge = words.size() == 5 || words.size() == 8;
    if (arguments.job == "merge" && of_merge) {
        const std::string tool = tool_command(arguments.grammar->program());
        return git_merge(words, tool, arguments.limits) ? success : different;
    }
    if (arguments.job == "ancestors" && of_merge) {
        git_merge_ancestors(words, arguments.limits);
    } else if (arguments.job == "text" && words.size() == 1) {
        git_text(words[0], arguments.limits);
    } else if (arguments.job == "diff") {
        git_diff(words, arguments.limits);
    } else {
        throw Trouble("git-driver is for git to call; run `stele git-setup`");
    }
    return success;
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

int git_resolve(const GitResolveArguments& arguments) {
    int status = success;
    for (const std::string& path : arguments.files) {
        if (!resolve_file(path, preferred_side(arguments.prefer), arguments.limits)) {
            status = different;
        }
    }
    return status;
}

} // namespace

void declare_git_commands(Grammar& grammar) {
    grammar.add("git-resolve", "Finish git's merge of worlds that had conflicts", git_resolve);
    grammar.add("git-driver", "What git calls after git-setup", git_driver);
}

} // namespace cli
