#include "diff_commands.hpp"

#include "commands.hpp"
#include "outputs.hpp"
#include "pages.hpp"
#include "report.hpp"
#include "terminal.hpp"

#include <stele/merge.hpp>
#include <stele/patch.hpp>
#include <stele/text.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace cli {
namespace {

using stele::Snapshot;
using stele::Value;

int diff(const Arguments& arguments) {
    check_standard_input({arguments.first, arguments.second});
    const Snapshot before = read_world(arguments.first, arguments.limits);
    const Snapshot after = read_world(arguments.second, arguments.limits);
    const stele::Diff changes = compare_worlds(before, after, arguments);
    if (arguments.html) {
        write_diff_page(changes, arguments);
    } else if (arguments.stat) {
        const stele::DiffStat stat = summarize(changes);
        arguments.json ? print_json(stat_value(stat)) : print(stat_text(stat));
    } else {
        print(arguments.json ? stele::to_json(changes)
                             : stele::to_text(changes, text_style(arguments.color)));
    }
    return changes.empty() ? success : different;
}

void check_standard_output(const Arguments& arguments) {
    if (arguments.json && arguments.output == "-") {
        throw Trouble("--json and -o - cannot share standard output");
    }
}

int patch(const Arguments& arguments) {
    check_standard_input({arguments.first, arguments.second});
    check_standard_output(arguments);
    const Source source = read_source(arguments.first, arguments.limits);
    const std::vector<stele::Change> changes = must_in(
        arguments.second,
        stele::changes_from_json(read_text(arguments.second, arguments.limits), arguments.limits));
    const stele::Result<Snapshot> patched =
        stele::patch(source.world, changes, {arguments.reverse, arguments.limits});
    if (!patched && patched.error().code() == stele::ErrorCode::conflict) {
        complain(fmt::format("{} does not apply to {}: {}", shown_name(arguments.second),
                             shown_name(arguments.first), patched.error().message()));
        if (arguments.json) {
            print_json(Value::object({{"applied", false}, {"error", patched.error().message()}}));
        }
        return different;
    }
    write_world({must_in(arguments.second, patched), source.form}, arguments.output,
                arguments.limits);
    if (arguments.json) {
        print_json(Value::object({{"applied", true}, {"hash", stele::to_hex(patched->hash())}}));
    }
    return success;
}

int merge(const Arguments& arguments) {
    check_standard_input({arguments.first, arguments.second, arguments.third});
    check_standard_output(arguments);
    if (arguments.conflicts == "-" || arguments.conflicts == arguments.output) {
        throw Trouble("--conflicts needs a file of its own");
    }
    const Snapshot base = read_world(arguments.first, arguments.limits);
    const Source ours = read_source(arguments.second, arguments.limits);
    const Snapshot theirs = read_world(arguments.third, arguments.limits);
    stele::MergeOptions options = merge_options(arguments);
    if (arguments.conflicts) {
        options.decisions = read_choices(*arguments.conflicts, arguments.limits);
    }
    const stele::Merge merged = must(stele::merge(base, ours.world, theirs, options));
    if (merged.world) {
        write_world({*merged.world, ours.form}, arguments.output, arguments.limits);
    } else if (arguments.conflicts) {
        write_text(to_json(merged), *arguments.conflicts, arguments.limits);
    }
    if (arguments.output == "-") {
        std::fputs(to_text(merged).c_str(), stderr);
    } else {
        print(arguments.json ? to_json(merged) : to_text(merged));
    }
    if (merged.world) return success;
    complain(arguments.conflicts ? fmt::format("nothing was merged; set each \"choice\" in {} to "
                                               "\"ours\" or \"theirs\", and run this again",
                                               *arguments.conflicts)
                                 : "nothing was merged; decide all with --ours or --theirs, or one "
                                   "by one with --conflicts FILE");
    return different;
}

} // namespace

stele::Diff compare_worlds(const Snapshot& before, const Snapshot& after,
                           const Arguments& arguments) {
    stele::DiffFilter filter = arguments.filter;
    const auto compare = [&] {
        return arguments.keys.empty()
                   ? stele::diff(before, after, filter)
                   : must(stele::diff_by_key(before, after, arguments.keys, filter));
    };
    must(filter.check(before.schema(), after.schema()));
    const Snapshot renumbered =
        arguments.keys.empty() || arguments.entities.empty() ? after : compare().after();
    for (const std::string& text : arguments.entities) {
        std::ranges::copy(text == "resources" ? std::vector<stele::Entity>(1)
                                              : must(find_entities(text, {&before, &renumbered})),
                          std::back_inserter(filter.entities));
    }
    return compare();
}

stele::MergeOptions merge_options(const Arguments& arguments) {
    stele::MergeOptions options{
        .keys = arguments.keys, .follow_renumbered = arguments.follow, .limits = arguments.limits};
    if (arguments.ours || arguments.theirs) {
        options.prefer = arguments.ours ? stele::Side::ours : stele::Side::theirs;
    }
    return options;
}

stele::Decisions read_choices(const std::string& file, const stele::Limits& limits) {
    const std::string text =
        std::filesystem::exists(stele::utf8_path(file)) ? read_text(file, limits) : "";
    return text.empty() ? stele::Decisions()
                        : must_in(file, stele::decisions_from_json(text, limits));
}

void declare_diff_commands(Grammar& command) {
    Arguments& given = command.arguments();

    command("diff", "List what changed between two worlds", diff)
        .word("OLD", given.first, "The WORLD before")
        .word("NEW", given.second, "The WORLD after")
        .json()
        .stat()
        .option("--html", given.html, "FILE", "Write a web page of both worlds and the changes")
        .option("--max-page", given.max_page, "MIB", max_page_help)
        .either("--html", "--json")
        .either("--html", "--stat")
        .color()
        .keys()
        .filter()
        .only()
        .options("--entity", given.entities, "ENTITY",
                 "Only this id, name, or the word `resources`, once for each")
        .flag("--incoming", given.filter.incoming, "With --entity, also the pairs that point at it")
        .help("Without --key, entities are matched by full id. Exits with 0 for no difference and "
              "1 for a difference.",
              "diff run.journal@99 run.journal@100");
    command("patch", "Apply a JSON diff to a world, or undo one", patch)
        .word("WORLD", given.first, "The world to start from")
        .word("DIFF", given.second, "What `stele diff --json` printed, or - for standard input")
        .output("Keeps the form of WORLD unless it ends in .json or .stele")
        .flag("-R,--reverse", given.reverse, "Undo the changes")
        .json()
        .help("If the world lacks an old value that the diff expects, it exits with 1 and writes "
              "nothing.",
              "patch level.stele fix.json -o level.stele");
    command("merge", "Combine what two worlds changed since a common one", merge)
        .word("BASE", given.first, "The WORLD that both started from")
        .word("OURS", given.second, "One WORLD; the result has its metadata")
        .word("THEIRS", given.third, "The other WORLD")
        .output("Keeps the form of OURS unless it ends in .json or .stele")
        .option("--conflicts", given.conflicts, "FILE",
                "Write the conflicts here, and take the choices that it holds already")
        .sides()
        .keys()
        .flag("--follow", given.follow,
              "Look for entities that an earlier merge renumbered, as git's merges do")
        .json()
        .help(
            "While any conflict is undecided, it lists them, exits with 1 and does not write OUT.",
            "merge base.stele mine.stele yours.stele -o merged.stele --conflicts conflicts.json");
}

} // namespace cli
