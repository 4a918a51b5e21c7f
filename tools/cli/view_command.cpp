#include "commands.hpp"
#include "pages.hpp"
#include "terminal.hpp"

#include <fmt/format.h>

namespace cli {
namespace {

struct ViewArguments : CommonArguments {
    std::string file;
    std::string output;
    RangeArguments range;
    std::optional<std::string> every;
    CompareArguments chosen;
    std::optional<std::string> max_page;

    void declare(Command& command) {
        command.word("FILE", file, "A WORLD, or a whole journal")
            .output(output, "The page to write, or - to print it")
            .range(range)
            .option("--every", every, "N", "One tick in N, with those that have marks and the last")
            .only(chosen.filter)
            .ignore(chosen.filter)
            .entities(chosen.entities)
            .option("--max-page", max_page, "MIB", max_page_help)
            .help("The page is one file and needs no network. Press ? in it for the keys. What the "
                  "filters\n"
                  "leave out is not in the file. For a journal that does not fit, use `stele "
                  "serve`.",
                  "view run.journal --last 100 -o run.html");
    }
};

int view_journal(const ViewArguments& arguments, stele::ViewOptions options) {
    if (arguments.every) {
        options.every = parse_number(*arguments.every).value_or(0);
        if (options.every == 0) {
            throw Trouble(
                fmt::format("--every takes a number from 1 up, not \"{}\"", *arguments.every));
        }
    }
    const stele::Journal journal = read_journal(arguments.file, arguments.limits);
    options.ticks = chosen_ticks(journal, arguments.range);
    options.filter.entities =
        entities_called(arguments.chosen.entities, {&journal, 1}, arguments.file, options.ticks);
    options.progress = progress_of("reading ticks");
    std::vector<std::string> damage;
    options.on_damage = [&](const stele::Error& error) { damage.push_back(error.message()); };
    write_page(to_html(journal, options), arguments.output);
    for (const std::string& message : damage) complain(message);
    return damage.empty() ? success : trouble;
}

int view(const ViewArguments& arguments) {
    const std::string& input = arguments.file;
    stele::ViewOptions options = page_options(arguments.max_page, page_title(input));
    options.note = filter_note(arguments.chosen, false);
    options.filter = arguments.chosen.filter;
    if (is_journal(input)) return view_journal(arguments, std::move(options));
    const stele::Snapshot world = read_world(input, arguments.limits);
    if (arguments.range.given() || arguments.every) {
        throw Trouble(shown_name(input) + ": this is one world; --from, --to, --last and --every "
                                          "need a whole journal");
    }
    options.filter.entities = entities_called(arguments.chosen.entities, world, world);
    write_page(to_html(world, options), arguments.output);
    return success;
}

} // namespace

void declare_view_command(Grammar& grammar) {
    grammar.add("view", "Write a web page to explore a world or scrub through a journal", view);
}

} // namespace cli
