// What the scripts of completion/ ask, so that they need no list of their own.
#include "commands.hpp"
#include "console.hpp"

#include <fmt/format.h>

void cli::declare_complete_command(Grammar& command) {
    command("complete", "What shell completion calls",
            [&command](const Arguments& arguments) {
                for (const auto& [word, meaning] :
                     command.choices(arguments.rest.empty() ? "" : arguments.rest[0])) {
                    print(fmt::format("{}\t{}\n", word, meaning));
                }
                return success;
            })
        .words("WORD", "The command line so far", false)
        .help("Lists the commands, or the flags of one, each with a tab and what it does.",
              "complete diff", false);
}
