#include "grammar.hpp"

#include "console.hpp"
#include "inputs.hpp"

#include <stele/version.hpp>

#include <CLI/CLI.hpp>

#include <iostream>

namespace cli {
namespace {

constexpr const char* world_help =
    "A WORLD is a .stele or JSON file, - for standard input, a journal (its last tick), or\n"
    "JOURNAL@TICK, JOURNAL@MARK or JOURNAL@TICK:CHECKPOINT. Files are recognised by their content.";

/// CLI11 would read `[a,b]` as a list, so such a word has this in front until it has been parsed.
constexpr char shield = '\1';

std::string shielded(const std::string& word) {
    return word.starts_with('[') || word.starts_with(shield) ? shield + word : word;
}

std::string unshielded(const std::string& word) {
    return word.substr(word.starts_with(shield) ? 1 : 0);
}

std::string help_row(const std::string& term, const std::string& meaning) {
    constexpr std::size_t column = 18;
    std::string row = "  " + term;
    row += row.size() < column ? std::string(column - row.size(), ' ')
                               : '\n' + std::string(column, ' ');
    return row + meaning + '\n';
}

/// Each version of CLI11 lays help out in another way, and later ones break its lines anew.
std::string help_text(const CLI::App* app, const std::string&, CLI::AppFormatMode) {
    std::string usage =
        app->get_parent() == nullptr ? "[OPTIONS] COMMAND" : app->get_name() + " [OPTIONS]";
    std::string words;
    std::string flags;
    std::string commands;
    for (const CLI::Option* option : app->get_options()) {
        const std::string more = option->get_expected_max() > 1 ? "..." : "";
        if (option->get_positional()) {
            const std::string word = option->get_name() + more;
            usage += ' ' + (option->get_required() ? word : '[' + word + ']');
            words += help_row(word, option->get_description());
            continue;
        }
        std::string term = option->get_name(false, true);
        if (option->get_expected_min() != 0) term += ' ' + option->get_type_name() + more;
        flags += help_row(term, option->get_description());
    }
    for (const CLI::App* command : app->get_subcommands({})) {
        commands += help_row(command->get_name(), command->get_description());
    }
    const auto section = [](const char* title, const std::string& rows) {
        return rows.empty() ? rows : title + rows;
    };
    return app->get_description() + "\nUsage: stele " + usage + '\n' +
           section("\nArguments:\n", words) + section("\nOptions:\n", flags) +
           section("\nCommands:\n", commands) + '\n' + app->get_footer() + '\n';
}

} // namespace

Command& Command::word(const char* name, std::string& into, const char* help) {
    app_->add_option(name, into, help)->required()->type_name("");
    return *this;
}

Command& Command::word(const char* name, std::optional<std::string>& into, const char* help) {
    return option(name, into, "", help);
}

Command& Command::words(const char* name, std::vector<std::string>& into, const char* help,
                        bool required) {
    app_->add_option(name, into, help)->required(required)->type_name("");
    return *this;
}

Command& Command::option(const char* name, std::optional<std::string>& into, const char* value,
                         const char* help) {
    app_->add_option_function<std::string>(
            name, [&into](const std::string& text) { into = text; }, help)
        ->type_name(value);
    return *this;
}

Command& Command::options(const char* name, std::vector<std::string>& into, const char* value,
                          const char* help) {
    app_->add_option(name, into, help)->allow_extra_args(false)->type_name(value);
    return *this;
}

Command& Command::flag(const char* name, bool& into, const char* help) {
    app_->add_flag(name, into, help);
    return *this;
}

Command& Command::either(const char* one, const char* other) {
    app_->get_option(one)->excludes(other);
    return *this;
}

Command& Command::output(std::string& into, const char* help) {
    app_->add_option("-o,--output", into, help)->required()->type_name("OUT");
    return *this;
}

Command& Command::json(bool& into) { return flag("--json", into, "Print JSON"); }

Command& Command::stat(bool& into) {
    return flag("--stat", into, "Count the changes by type instead of listing them");
}

Command& Command::color(std::optional<std::string>& into) {
    option("--color", into, "WHEN",
           "always, never, or auto: on a terminal, unless NO_COLOR is set");
    app_->get_option("--color")->check(CLI::IsMember({"auto", "always", "never"}).description(""));
    return *this;
}

Command& Command::keys(std::vector<std::string>& into) {
    return options(
        "--key", into, "TYPE.FIELD",
        "Match entities by this field and not by id; with several, by the first that each has");
}

Command& Command::only(stele::DiffFilter& into) {
    return options("--type", into.only, "TYPE[.FIELD]", "Only this type or field, once for each");
}

Command& Command::ignore(stele::DiffFilter& into) {
    return options("--ignore", into.ignore, "TYPE[.FIELD]",
                   "Leave out a type or a field, once for each");
}

Command& Command::entities(std::vector<std::string>& into) {
    return options("--entity", into, "ENTITY",
                   "Only this id, name, or the word `resources`, once for each");
}

Command& Command::sides(SideArguments& into) {
    flag("--ours", into.ours, "Take our side in every conflict that has no choice yet");
    flag("--theirs", into.theirs, "Take their side in those");
    return either("--ours", "--theirs");
}

Command& Command::range(RangeArguments& into) {
    option("--from", into.from, "TICK", "The first tick, by its number or a mark");
    option("--to", into.to, "TICK", "The last tick, by its number or a mark");
    option("--last", into.last, "N", "The last N ticks");
    return either("--last", "--from").either("--last", "--to");
}

Command& Command::filter(stele::DiffFilter& into, bool layout) {
    ignore(into);
    app_->add_option_function<std::string>(
            "--tolerance",
            [&into](const std::string& text) { into.tolerance = parse_tolerance(text); },
            "Floats that are at most this far apart are the same")
        ->type_name("X");
    if (!layout) return *this;
    return flag("--ignore-layout", into.ignore_layout,
                "Leave out the order of rows, free slots and unread events");
}

void Command::help(const std::string& details, const std::string& example, bool takes_worlds) {
    for (CLI::Option* option : app_->get_options()) {
        if (option->get_expected_max() != 0) option->transform(unshielded);
    }
    app_->footer(details + (takes_worlds ? std::string("\n\n") + world_help : "") +
                 "\n\nExample:\n  stele " + example);
}

Grammar::Grammar()
    : app_(std::make_unique<CLI::App>(
          "Inspect, compare and replay stele worlds without the game's code.", "stele")) {
    app_->set_version_flag("--version", "stele " STELE_VERSION);
    app_->require_subcommand(0, 1);
    app_->formatter_fn(help_text);
    app_->footer(std::string(world_help) + "\n\nExit status: 0 for success or no difference, 1 for "
                                           "a difference or a conflict, 2 for trouble.\n"
                                           "`stele COMMAND --help` says more about each command.");
}

Grammar::~Grammar() = default;

Command Grammar::add_command(const char* name, const char* summary, CommonArguments& common,
                             std::function<int()> work) {
    common.grammar = this;
    CLI::App* command = app_->add_subcommand(name, summary);
    command->callback([this, work = std::move(work)] { status_ = work(); });
    command
        ->add_option_function<std::vector<std::string>>(
            "--limit",
            [&common](const std::vector<std::string>& settings) {
                common.limits = parse_limits(settings);
            },
            "Change a limit, once for each: " + limit_names())
        ->allow_extra_args(false)
        ->type_name("NAME=VALUE");
    return Command(*command);
}

std::vector<std::pair<std::string, std::string>>
Grammar::choices(const std::string& command) const {
    std::vector<std::pair<std::string, std::string>> found;
    const CLI::App* chosen = app_.get();
    for (const CLI::App* known : chosen->get_subcommands({})) {
        if (known->get_name() == command) chosen = known;
        found.emplace_back(known->get_name(), known->get_description());
    }
    if (chosen != app_.get()) found.clear();
    for (const CLI::Option* option : chosen->get_options()) {
        for (const std::string& name : option->get_lnames()) {
            found.emplace_back("--" + name, option->get_description());
        }
    }
    return found;
}

int Grammar::run(int argc, char** argv) {
    if (argc > 0) program_ = argv[0];
    try {
        if (argc > 1 && argv[1][0] != '-' &&
            app_->get_subcommands([&](const CLI::App* known) { return known->check_name(argv[1]); })
                .empty()) {
            throw Trouble(std::string("unknown command \"") + argv[1] + "\"; see `stele --help`");
        }
        // CLI11 takes its words last first.
        std::vector<std::string> words;
        for (int i = argc - 1; i > 0; --i) words.push_back(shielded(argv[i]));
        app_->parse(words);
        if (app_->get_subcommands().empty()) std::cerr << app_->help();
    } catch (const CLI::Success& shown) {
        status_ = app_->exit(shown);
    } catch (const CLI::ParseError& error) {
        const auto chosen = app_->get_subcommands();
        std::string message = error.what();
        std::erase(message, shield);
        throw Trouble(message + "; see `stele " +
                      (chosen.empty() ? "" : chosen[0]->get_name() + " ") + "--help`");
    }
    return status_;
}

} // namespace cli
