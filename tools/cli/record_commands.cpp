// The commands that change journals.
#include "commands.hpp"
#include "console.hpp"
#include "inputs.hpp"
#include "interrupts.hpp"
#include "journal_outputs.hpp"
#include "terminal.hpp"

#include <stele/text.hpp>

#include <fmt/format.h>

#include <map>

namespace cli {
namespace {

using stele::Journal;
using stele::TickRange;

/// A change to one that lacks its `-wal` file would lose that file's ticks for good.
Journal open_if_whole(const std::string& name, stele::JournalOptions options) {
    Journal journal = must(Journal::open(stele::utf8_path(name), std::move(options)));
    if (const std::optional<stele::Error> flaw = journal.flaw()) {
        throw Trouble(flaw->message() +
                      "; to go on without those ticks, use `stele copy --salvage`");
    }
    return journal;
}

/// One that is there already.
Journal edit_journal(const std::string& name, const stele::Limits& limits) {
    (void)read_journal_quietly(name, limits);
    return open_if_whole(name, {.limits = limits});
}

struct RecordArguments : CommonArguments {
    std::string journal;
    std::vector<std::string> worlds;
    std::optional<std::string> mark;
    bool json = false;

    void declare(Command& command) {
        command.word("JOURNAL", journal, "Made if it is missing; its first tick is 0")
            .words("WORLD", worlds, "In the order of their ticks")
            .option("--mark", mark, "NAME", "Give the last of them this mark")
            .json(json)
            .help("Either all of the worlds are recorded or none is.",
                  "record history.journal levels/*.json");
    }
};

/// Worlds by their place among the arguments.
using EarlyWorlds = std::map<std::size_t, stele::Snapshot>;

/// The first, so that the commonest mistake, a wrong name, is found before the journal is touched.
/// And those from pipes, since an interrupt could not end the wait for one once the journal is
/// open.
EarlyWorlds read_early_worlds(const RecordArguments& arguments) {
    EarlyWorlds worlds;
    for (std::size_t i = 0; i < arguments.worlds.size(); ++i) {
        const std::string& name = arguments.worlds[i];
        std::error_code ignored;
        if (i == 0 || name == "-" || std::filesystem::is_other(stele::utf8_path(name), ignored)) {
            worlds.emplace(i, read_world(name, arguments.limits));
        }
    }
    return worlds;
}

/// All of the worlds or none.
TickRange append_worlds(const RecordArguments& arguments, EarlyWorlds early) {
    Journal journal = open_if_whole(
        arguments.journal,
        {.commit_every = 0, .limits = arguments.limits, .existing = stele::ExistingTicks::append});
    const stele::Progress progress = progress_of("recording worlds");
    const std::size_t count = arguments.worlds.size();
    stele::Tick last = 0;
    try {
        for (std::size_t i = 0; i < count; ++i) {
            const auto read = early.extract(i);
            last = must(journal.record(read ? read.mapped()
                                            : read_world(arguments.worlds[i], arguments.limits)));
            progress(i + 1, count);
        }
        if (arguments.mark) must(journal.mark(*arguments.mark));
        // It waits for the ticks, and so learns of a refusal while they can still be discarded.
        must(journal.ticks());
        stop_if_interrupted();
    } catch (...) {
        journal.discard();
        throw;
    }
    must(journal.close());
    return {last + 1 - count, last + 1};
}

bool holds_nothing(const std::string& name) {
    std::error_code ignored;
    if (std::filesystem::file_size(stele::utf8_path(name), ignored) == 0) return true;
    const auto journal = Journal::open(stele::utf8_path(name));
    const auto ticks = journal ? journal->ticks() : journal.error();
    return ticks && ticks->empty();
}

int record(const RecordArguments& arguments) {
    require_file(arguments.journal);
    check_standard_input(arguments.worlds);
    EarlyWorlds early = read_early_worlds(arguments);
    const DeferredInterrupts deferred;
    std::error_code ignored;
    const bool is_new =
        std::filesystem::symlink_status(stele::utf8_path(arguments.journal), ignored).type() ==
        std::filesystem::file_type::not_found;
    TickRange ticks;
    try {
        ticks = append_worlds(arguments, std::move(early));
    } catch (...) {
        // Unless another program has taken it up meanwhile.
        if (is_new && std::filesystem::exists(stele::utf8_path(arguments.journal), ignored) &&
            holds_nothing(arguments.journal)) {
            std::filesystem::remove(stele::utf8_path(arguments.journal), ignored);
        }
        throw;
    }
    report_ticks("recorded", ticks, arguments.json);
    return success;
}

struct MarkArguments : CommonArguments {
    std::string journal;
    std::string name;
    std::optional<std::string> at;
    bool json = false;

    void declare(Command& command) {
        command.word("JOURNAL", journal, "The journal to change")
            .word("NAME", name, "Any text but a number")
            .option("--at", at, "TICK", "Which tick; by default the last")
            .json(json)
            .help("A name that several ticks have stands for the highest of them.",
                  "mark run.journal 'door sticks' --at 4200", false);
    }
};

int mark(const MarkArguments& arguments) {
    const DeferredInterrupts deferred;
    Journal journal = edit_journal(arguments.journal, arguments.limits);
    const stele::Tick tick =
        arguments.at ? find_tick(journal, *arguments.at) : must(journal.ticks()).end - 1;
    must(arguments.at ? journal.mark(arguments.name, tick) : journal.mark(arguments.name));
    must(journal.close());
    stele::Value made;
    made.set("name", arguments.name);
    made.set("tick", tick);
    arguments.json ? print_json(made) : print(fmt::format("marked tick {}\n", tick));
    return success;
}

struct TrimArguments : CommonArguments {
    std::string journal;
    RangeArguments range;
    bool json = false;

    void declare(Command& command) {
        command.word("JOURNAL", journal, "The journal to change")
            .range(range)
            .json(json)
            .help("The ticks that are chosen stay, with their numbers and marks. An input journal "
                  "also keeps those back to a stored world. `copy` leaves the journal as it is.",
                  "trim run.journal --last 3600", false);
    }
};

int trim(const TrimArguments& arguments) {
    if (!arguments.range.given()) {
        throw Trouble("say which ticks to keep, with --last, --from or --to");
    }
    const DeferredInterrupts deferred;
    Journal journal = edit_journal(arguments.journal, arguments.limits);
    const TickRange chosen = chosen_ticks(journal, arguments.range);
    stop_if_interrupted();
    must(journal.trim(chosen));
    const TickRange kept = must(journal.ticks());
    must(journal.close());
    report_ticks("kept", kept, arguments.json);
    return success;
}

} // namespace

void declare_record_commands(Grammar& grammar) {
    grammar.add("record", "Append worlds to a journal, one tick each", record);
    grammar.add("mark", "Give a tick a name, for JOURNAL@NAME", mark);
    grammar.add("trim", "Drop all but some ticks of a journal, for good", trim);
}

} // namespace cli
