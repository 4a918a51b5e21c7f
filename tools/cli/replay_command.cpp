#include "commands.hpp"
#include "inputs.hpp"
#include "report.hpp"
#include "terminal.hpp"
#include "tick_report.hpp"

#include <stele/text.hpp>

#include <fmt/format.h>

namespace cli {
namespace {

using stele::Value;

struct ReplayArguments : CommonArguments {
    std::string journal;
    RangeArguments range;
    stele::DiffFilter filter;
    std::optional<std::string> color;
    bool json = false;
    bool stat = false;

    void declare(Command& command) {
        command.word("JOURNAL", journal, "The journal to read")
            .range(range)
            .json(json)
            .stat(stat)
            .color(color)
            .filter(filter)
            .only(filter)
            .help("A tick's changes are those since the tick before it, so the journal's first has "
                  "none.\n"
                  "Of an input journal, it goes from one stored world to the next.",
                  "replay run.journal --from 100 --to 110", false);
    }
};

int replay(const ReplayArguments& arguments) {
    const stele::Journal journal = read_journal(arguments.journal, arguments.limits);
    const TickNotes notes(journal);

    JsonList list("ticks");
    const auto as_json = [&](const stele::ReplayedTick& replayed) {
        const auto& [tick, changes, start] = replayed;
        Value item = notes.value(tick);
        arguments.stat ? item.set("stat", stat_value(summarize(changes)))
                       : item.set("changes", changes_value(changes));
        if (start) item.set("start", true);
        if (tick.skipped != 0) item.set("skipped", tick.skipped);
        list.add(item);
    };
    const auto as_text = [&](const stele::ReplayedTick& replayed) {
        const auto& [tick, changes, start] = replayed;
        print(fmt::format("{}== tick {}  {}{}\n", distance_text(tick), tick.tick,
                          stele::to_hex(tick.hash), notes.text(tick)));
        print(start ? fmt::format("the recording starts with {} entities\n", changes.after().size())
              : arguments.stat ? stat_text(summarize(changes))
                               : to_text(changes, text_style(arguments.color)));
    };
    const std::uint64_t skipped = replay_worlds(
        journal,
        {chosen_ticks(journal, arguments.range), arguments.filter, progress_of("replaying ticks")},
        [&](const stele::ReplayedTick& tick) { arguments.json ? as_json(tick) : as_text(tick); });
    arguments.json ? list.finish(without_world_members(skipped))
                   : print(without_world_text(skipped));
    return notes.status();
}

} // namespace

void declare_replay_command(Grammar& grammar) {
    grammar.add("replay", "Print each tick's changes, checked against its hash", replay);
}

} // namespace cli
