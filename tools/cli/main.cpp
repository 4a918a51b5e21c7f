// The command line's grammar and help.
#include "commands.hpp"
#include "console.hpp"
#include "inputs.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include <csignal>

namespace {

using namespace cli;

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

/// Declares one command.
class Command {
  public:
    Command(CLI::App& app, const char* name, const char* summary, int (*run)(const Arguments&),
            Arguments& arguments, int& status)
        : app_(app.add_subcommand(name, summary)), arguments_(arguments) {
        app_->group("Commands")->callback([run, &arguments, &status] { status = run(arguments); });
        app_->add_option_function<std::vector<std::string>>(
                "--limit",
                [&arguments](const std::vector<std::string>& settings) {
                    arguments.limits = parse_limits(settings);
                },
                "Change a limit, once for each: " + limit_names())
            ->allow_extra_args(false)
            ->type_name("NAME=VALUE");
    }

    Command& word(const char* name, std::string& into, const char* help) {
        app_->add_option(name, into, help)->required()->type_name("");
        return *this;
    }
    Command& words(const char* name, const char* help, bool required = true) {
        app_->add_option(name, arguments_.rest, help)->required(required)->type_name("");
        return *this;
    }
    Command& option(const char* name, std::optional<std::string>& into, const char* value,
                    const char* help) {
        app_->add_option_function<std::string>(
                name, [&into](const std::string& text) { into = text; }, help)
            ->type_name(value);
        return *this;
    }
    Command& flag(const char* name, bool& into, const char* help) {
        app_->add_flag(name, into, help);
        return *this;
    }
    Command& output(const char* help) {
        app_->add_option("-o,--output", arguments_.second, help)->required()->type_name("OUT");
        return *this;
    }
    Command& json() {
        app_->add_flag("--json", arguments_.json, "Print JSON");
        return *this;
    }
    Command& stat() {
        app_->add_flag("--stat", arguments_.stat,
                       "Count the changes by type instead of listing them");
        return *this;
    }
    Command& range() {
        option("--from", arguments_.from, "TICK", "The first tick, by its number or a mark");
        option("--to", arguments_.to, "TICK", "The last tick, by its number or a mark");
        option("--last", arguments_.last, "N", "The last N ticks");
        app_->get_option("--last")->excludes("--from", "--to");
        return *this;
    }
    Command& filter(bool layout = true) {
        stele::DiffFilter& filter = arguments_.filter;
        app_->add_option("--ignore", filter.ignore, "Leave out a type or a field, once for each")
            ->allow_extra_args(false)
            ->type_name("TYPE[.FIELD]");
        app_->add_option_function<std::string>(
                "--tolerance",
                [&filter](const std::string& text) { filter.tolerance = parse_tolerance(text); },
                "Floats that are at most this far apart are the same")
            ->type_name("X");
        if (!layout) return *this;
        return flag("--ignore-layout", filter.ignore_layout,
                    "Leave out the order of rows, free slots and unread events");
    }
    void help(const std::string& details, const std::string& example, bool takes_worlds = true) {
        for (CLI::Option* option : app_->get_options()) {
            if (option->get_expected_max() != 0) option->transform(unshielded);
        }
        app_->footer(details + (takes_worlds ? std::string("\n\n") + world_help : "") +
                     "\n\nExample:\n  stele " + example);
    }

  private:
    CLI::App* app_;
    Arguments& arguments_;
};

using Declare = std::function<Command(const char*, const char*, int (*)(const Arguments&))>;

void declare_world_commands(const Declare& command, Arguments& given) {
    command("convert", "Write a world as JSON or as a .stele file", convert)
        .word("WORLD", given.first, "The world to read")
        .word("OUT", given.second, "JSON if it ends in .json or is -, otherwise binary")
        .help("OUT is replaced whole or not at all, and never if it is a journal. The hash stays "
              "the same.",
              "convert slot1.stele slot1.json");
    command("info", "Print a file's metadata, schema, counts and bytes by type", info)
        .word("FILE", given.first, "A world or a journal")
        .json()
        .help("Bytes by type are before compression. A journal is described by its last tick.",
              "info slot1.stele");
    command("show", "Print a world, or some of its entities, as readable text", show)
        .word("WORLD", given.first, "The world to read")
        .words("ENTITY", "Only these, such as 12v0", false)
        .json()
        .help("`Likes -> 7v0` is a pair of the entity's own; `Likes <- 7v0` is one that points at "
              "it.",
              "show run.journal@120 12v0");
    command("hash", "Print a world's hash", hash)
        .word("WORLD", given.first, "The world to read")
        .json()
        .help("Two worlds have the same hash when they will behave the same, whatever form they "
              "are in.",
              "hash slot1.stele");
    command("verify", "Check every checksum and invariant, and every tick of a journal", verify)
        .words("FILE", "Worlds or journals")
        .json()
        .help("Goes on after a bad file, and exits with 2 if there was any.",
              "verify saves/*.stele");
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

void declare_journal_commands(const Declare& command, Arguments& given) {
    command("record", "Append worlds to a journal, one tick each", record)
        .word("JOURNAL", given.first, "Made if it is missing; its first tick is 0")
        .words("WORLD", "In the order of their ticks")
        .option("--mark", given.mark, "NAME", "Give the last of them this mark")
        .json()
        .help("Either all of the worlds are recorded or none is.",
              "record history.journal levels/*.json");
    command("log", "List a journal's ticks, with their hashes, sizes, marks and inputs", log)
        .word("JOURNAL", given.first, "The journal to read")
        .range()
        .flag("--marks", given.marks_only, "Only the ticks that have a mark")
        .flag("--checkpoints", given.checkpoints, "List each tick's checkpoints under it")
        .json()
        .help("A keyframe holds the whole world; a delta, what changed since the tick before.",
              "log run.journal --from 100", false);
    command("replay", "Print each tick's changes, checked against its hash", replay)
        .word("JOURNAL", given.first, "The journal to read")
        .range()
        .json()
        .stat()
        .filter()
        .help(
            "A tick's changes are those since the tick before it, so the journal's first has none.",
            "replay run.journal --from 100 --to 110", false);
    command("history", "Print each tick at which an entity changed, and how", history)
        .word("JOURNAL", given.first, "The journal to read")
        .word("ENTITY", given.second, "Such as 12v0, or the word `resources`")
        .words("TYPE[.FIELD]", "Only these, such as Health or Position.x", false)
        .range()
        .flag("--incoming", given.filter.incoming, "Also the pairs that point at it")
        .filter(false)
        .json()
        .help("If the entity is in the journal's first tick, it starts with what it had then.",
              "history run.journal 12v0 Health.hp", false);
    command("diverge", "Find the first tick at which two journals differ, and how", diverge)
        .word("OLD", given.first, "A journal; --last and marks go by this one")
        .word("NEW", given.second, "A journal of another run")
        .range()
        .filter()
        .json()
        .help("Compares every tick and checkpoint that both hold, and says whether the inputs "
              "differed\n"
              "first. Exits with 0 if the worlds never differ, 1 if they do, and 2 if the journals "
              "have\n"
              "no tick in common or one cannot be read.",
              "diverge host.journal guest.journal --ignore Camera", false);
    command("mark", "Give a tick a name, for JOURNAL@NAME", mark)
        .word("JOURNAL", given.first, "The journal to change")
        .word("NAME", given.second, "Any text but a number")
        .option("--at", given.at, "TICK", "Which tick; by default the last")
        .json()
        .help("A name that several ticks have stands for the highest of them.",
              "mark run.journal 'door sticks' --at 4200", false);
    command("trim", "Drop all but some ticks of a journal, for good", trim)
        .word("JOURNAL", given.first, "The journal to change")
        .range()
        .json()
        .help("The ticks that are chosen stay, with their numbers and marks. `copy` leaves the "
              "journal as it is.",
              "trim run.journal --last 3600", false);
    command("copy", "Write some ticks of a journal as a new one", copy)
        .word("JOURNAL", given.first, "The journal to read; it may still be recording")
        .output("The new journal, which must not exist yet")
        .range()
        .json()
        .help("The copy is one plain file, and its ticks keep their numbers and marks.",
              "copy run.journal --from 4000 --to 'door sticks' -o bug.journal", false);
}

int run(int argc, char** argv) {
    CLI::App app("Inspect, compare and replay stele worlds without the game's code.", "stele");
    app.set_version_flag("--version", "stele " STELE_VERSION);
    app.require_subcommand(0, 1);
    app.get_formatter()->label("SUBCOMMAND", "COMMAND");
    app.get_formatter()->label("REQUIRED", "");
    app.get_formatter()->label("Positionals", "Arguments");
    app.get_formatter()->column_width(18);
    Arguments arguments;
    int status = trouble;
    const auto declare = [&](const char* name, const char* summary, int (*work)(const Arguments&)) {
        return Command(app, name, summary, work, arguments, status);
    };
    declare_world_commands(declare, arguments);
    declare_journal_commands(declare, arguments);
    app.footer(
        std::string(world_help) +
        "\n\nExit status: 0 for success or no difference, 1 for a difference, 2 for trouble.\n"
        "`stele COMMAND --help` says more about each command.");
    try {
        if (argc > 1 && argv[1][0] != '-' &&
            app.get_subcommands([&](const CLI::App* known) { return known->check_name(argv[1]); })
                .empty()) {
            throw Trouble(std::string("unknown command \"") + argv[1] + "\"; see `stele --help`");
        }
        // CLI11 takes its words last first.
        std::vector<std::string> words;
        for (int i = argc - 1; i > 0; --i) words.push_back(shielded(argv[i]));
        app.parse(words);
        if (app.get_subcommands().empty()) std::cerr << app.help();
    } catch (const CLI::Success& shown) {
        status = app.exit(shown);
    } catch (const CLI::ParseError& error) {
        const auto chosen = app.get_subcommands();
        std::string message = error.what();
        std::erase(message, shield);
        throw Trouble(message + "; see `stele " +
                      (chosen.empty() ? "" : chosen[0]->get_name() + " ") + "--help`");
    }
    finish_output();
    return status;
}

} // namespace

int main(int argc, char** argv) {
#ifdef SIGXFSZ
    // A file past the size limit is then an error like a full disk, and nothing is left half made.
    std::signal(SIGXFSZ, SIG_IGN);
#endif
    try {
        return run(argc, argv);
    } catch (const std::bad_alloc&) {
        complain("out of memory");
    } catch (const std::exception& failure) {
        complain(failure.what());
    }
    return trouble;
}
