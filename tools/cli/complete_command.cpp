// What the scripts of completion/ ask, so that they need no list of their own.
#include "commands.hpp"
#include "console.hpp"

#include <fmt/format.h>

namespace cli {
namespace {

struct CompleteArguments : CommonArguments {
    std::vector<std::string> words;

    void declare(Command& command) {
        command.words("WORD", words, "The command line so far", false)
            .help("Lists the commands, or the flags of one, each with a tab and what it does.",
                  "complete diff", false);
    }
};

int complete(const CompleteArguments& arguments) {
    for (const auto& [word, meaning] :
         arguments.grammar->choices(arguments.words.empty() ? "" : arguments.words[0])) {
        print(fmt::format("{}\t{}\n", word, meaning));
    }
    return success;
}

} // namespace

void declare_complete_command(Grammar& grammar) {
    grammar.add("complete", "What shell completion calls", complete);
}

} // namespace cli
