#include "commands.hpp"
#include "console.hpp"
#include "inputs.hpp"
#include "report.hpp"

#include <stele/codec.hpp>

namespace cli {
namespace {

using stele::Snapshot;

int diff(const Arguments& arguments) {
    check_standard_input({arguments.first, arguments.second});
    const Snapshot before = read_world(arguments.first, arguments.limits);
    const Snapshot after = read_world(arguments.second, arguments.limits);
    must(arguments.filter.check(before.schema(), after.schema()));
    const stele::Diff changes = stele::diff(before, after, arguments.filter);
    if (arguments.stat) {
        const stele::DiffStat stat = summarize(changes);
        arguments.json ? print_json(stat_value(stat)) : print(stat_text(stat));
    } else {
        print(arguments.json ? stele::to_json(changes) : stele::to_text(changes));
    }
    return changes.empty() ? success : different;
}

} // namespace

void declare_diff_commands(Grammar& command) {
    Arguments& given = command.arguments();
    command("diff", "List what changed between two worlds", diff)
        .word("OLD", given.first, "The WORLD before")
        .word("NEW", given.second, "The WORLD after")
        .json()
        .stat()
        .filter()
        .help("Entities are matched by full id. Exits with 0 for no difference and 1 for a "
              "difference.",
              "diff run.journal@99 run.journal@100");
}

} // namespace cli
