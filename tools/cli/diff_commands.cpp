#include "diff_commands.hpp"

#include "commands.hpp"
#include "outputs.hpp"
#include "pages.hpp"
#include "report.hpp"
#include "terminal.hpp"
#include "upgrade.hpp"

#include <stele/merge.hpp>
#include <stele/patch.hpp>
#include <stele/text.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace cli {
namespace {

using stele::Snapshot;
using stele::Value;

struct DiffArguments : CommonArguments {
    std::string old_world;
    std::string new_world;
    CompareArguments compare;
    std::optional<std::string> html;
    std::optional<std::string> max_page;
    std::optional<std::string> color;
    bool json = false;
    bool stat = false;

    void declare(Command& command) {
        command.word("OLD", old_world, "The WORLD before")
            .word("NEW", new_world, "The WORLD after")
            .json(json)
            .stat(stat)
            .option("--html", html, "FILE", "Write a web page of both worlds and the changes")
            .option("--max-page", max_page, "MIB", max_page_help)
            .either("--html", "--json")
            .either("--html", "--stat")
            .color(color)
            .keys(compare.keys)
            .filter(compare.filter)
            .only(compare.filter)
            .entities(compare.entities)
            .flag("--incoming", compare.filter.incoming,
                  "With --entity, also the pairs that point at it")
            .help("Without --key, entities are matched by full id. Exits with 0 for no difference "
                  "and 1 for a difference.",
                  "diff run.journal@99 run.journal@100");
    }
};

int diff(const DiffArguments& arguments) {
    check_standard_input({arguments.old_world, arguments.new_world});
    const Snapshot before = read_world(arguments.old_world, arguments.limits);
    const Snapshot after = read_world(arguments.new_world, arguments.limits);
    const stele::Diff changes = compare_worlds(before, after, arguments.compare);
    if (arguments.html) {
        stele::ViewOptions options =
            page_options(arguments.max_page, page_title(arguments.old_world) + " -> " +
                                                 page_title(arguments.new_world));
        options.note = filter_note(arguments.compare, true);
        write_page(to_html(changes, options), *arguments.html);
    } else if (arguments.stat) {
        const stele::DiffStat stat = summarize(changes);
        arguments.json ? print_json(stat_value(stat)) : print(stat_text(stat));
    } else if (arguments.json) {
        stele::stream_json(changes, print);
    } else {
        print(stele::to_text(changes, text_style(arguments.color)));
    }
    return changes.empty() ? success : different;
}

void check_standard_output(bool json, const std::string& output) {
    if (json && output == "-") {
        throw Trouble("--json and -o - cannot share standard output");
    }
}

struct PatchArguments : CommonArguments {
    std::string world;
    std::string diff;
    std::string output;
    bool reverse = false;
    bool json = false;

    void declare(Command& command) {
        command.word("WORLD", world, "The world to start from")
            .word("DIFF", diff, "What `stele diff --json` printed, or - for standard input")
            .output(output, "Keeps the form of WORLD unless it ends in .json or .stele")
            .flag("-R,--reverse", reverse, "Undo the changes")
            .json(json)
            .help("If the world lacks an old value that the diff expects, it exits with 1 and "
                  "writes nothing.",
                  "patch level.stele fix.json -o level.stele");
    }
};

int patch(const PatchArguments& arguments) {
    check_standard_input({arguments.world, arguments.diff});
    check_standard_output(arguments.json, arguments.output);
    const Source source = read_source(arguments.world, arguments.limits);
    const std::vector<stele::Change> changes = must_in(
        arguments.diff,
        stele::changes_from_json(read_text(arguments.diff, arguments.limits), arguments.limits));
    const stele::Result<Snapshot> patched =
        stele::patch(source.world, changes, {arguments.reverse, arguments.limits});
    if (!patched && patched.error().code() == stele::ErrorCode::conflict) {
        complain(fmt::format("{} does not apply to {}: {}", shown_name(arguments.diff),
                             shown_name(arguments.world), patched.error().message()));
        if (arguments.json) {
            print_json(Value::object({{"applied", false}, {"error", patched.error().message()}}));
        }
        return different;
    }
    write_world({must_in(arguments.diff, patched), source.form}, arguments.output,
                arguments.limits);
    if (arguments.json) {
        print_json(Value::object({{"applied", true}, {"hash", stele::to_hex(patched->hash())}}));
    }
    return success;
}

struct MergeArguments : CommonArguments {
    std::string base;
    std::string ours;
    std::string theirs;
    std::string output;
    std::optional<std::string> conflicts;
    std::optional<std::string> upgrade;
    SideArguments prefer;
    std::vector<std::string> keys;
    bool follow = false;
    bool json = false;

    void declare(Command& command) {
        command.word("BASE", base, "The WORLD that both started from")
            .word("OURS", ours, "One WORLD; the result has its metadata")
            .word("THEIRS", theirs, "The other WORLD")
            .output(output, "Keeps the form of OURS unless it ends in .json or .stele")
            .option("--conflicts", conflicts, "FILE",
                    "Write the conflicts here, and take the choices that it holds already")
            .sides(prefer)
            .keys(keys)
            .flag("--follow", follow,
                  "Also recognise entities by what they hold, where stele 1 renumbered them")
            .option("--upgrade", upgrade, "COMMAND", upgrade_help)
            .json(json)
            .help("While any conflict is undecided, it lists them, exits with 1 and does not write "
                  "OUT.",
                  "merge base.stele mine.stele yours.stele -o merged.stele --conflicts "
                  "conflicts.json");
    }
};

int merge(const MergeArguments& arguments) {
    check_standard_input({arguments.base, arguments.ours, arguments.theirs});
    check_standard_output(arguments.json, arguments.output);
    if (arguments.conflicts == "-" || arguments.conflicts == arguments.output) {
        throw Trouble("--conflicts needs a file of its own");
    }
    const Snapshot base = read_world(arguments.base, arguments.limits);
    const Source ours = read_source(arguments.ours, arguments.limits);
    const Snapshot theirs = read_world(arguments.theirs, arguments.limits);
    stele::MergeOptions options{.keys = arguments.keys,
                                .follow_renumbered = arguments.follow,
                                .limits = arguments.limits,
                                .threads = 0};
    options.prefer = preferred_side(arguments.prefer);
    if (arguments.upgrade && !arguments.upgrade->empty()) {
        options.upgrade = upgrade_by(*arguments.upgrade, ".", arguments.limits);
    }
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
        print_to_error(to_text(merged));
    } else {
        arguments.json ? stream_json(merged, print) : print(to_text(merged));
    }
    if (merged.world) return success;
    complain(arguments.conflicts
                 ? fmt::format("nothing was merged; set each \"choice\" in {} to "
                               "\"ours\", \"theirs\" or another that it offers, and run this again",
                               *arguments.conflicts)
                 : "nothing was merged; decide all with --ours or --theirs, or one "
                   "by one with --conflicts FILE");
    return different;
}

} // namespace

std::vector<stele::Entity> entities_called(const std::vector<std::string>& texts,
                                           const Snapshot& one, const Snapshot& other) {
    std::vector<stele::Entity> found;
    for (const std::string& text : texts) {
        std::ranges::copy(text == "resources" ? std::vector<stele::Entity>(1)
                                              : must(find_entities(text, {&one, &other})),
                          std::back_inserter(found));
    }
    return found;
}

stele::Diff compare_worlds(const Snapshot& before, const Snapshot& after,
                           const CompareArguments& arguments) {
    stele::DiffFilter filter = arguments.filter;
    const auto compare = [&] {
        return arguments.keys.empty()
                   ? stele::diff(before, after, filter)
                   : must(stele::diff_by_key(before, after, arguments.keys, filter));
    };
    must(filter.check(before.schema(), after.schema()));
    const Snapshot renumbered =
        arguments.keys.empty() || arguments.entities.empty() ? after : compare().after();
    filter.entities = entities_called(arguments.entities, before, renumbered);
    return compare();
}

std::optional<stele::Side> preferred_side(SideArguments sides) {
    if (!sides.ours && !sides.theirs) return std::nullopt;
    return sides.ours ? stele::Side::ours : stele::Side::theirs;
}

stele::Decisions read_choices(const std::string& file, const stele::Limits& limits) {
    const std::string text =
        std::filesystem::exists(stele::utf8_path(file)) ? read_text(file, limits) : "";
    return text.empty() ? stele::Decisions()
                        : must_in(file, stele::decisions_from_json(text, limits));
}

void declare_diff_commands(Grammar& grammar) {
    grammar.add("diff", "List what changed between two worlds", diff);
    grammar.add("patch", "Apply a JSON diff to a world, or undo one", patch);
    grammar.add("merge", "Combine what two worlds changed since a common one", merge);
}

} // namespace cli
