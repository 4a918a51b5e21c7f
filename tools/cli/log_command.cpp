#include "commands.hpp"
#include "inputs.hpp"
#include "terminal.hpp"
#include "tick_report.hpp"

#include <stele/text.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace cli {
namespace {

using stele::Tick;
using stele::TickInfo;

void print_row(const TickInfo& row, const TickNotes& notes, bool with_checkpoints) {
    print(gap_text(row));
    print(fmt::format("{:>8}  {}  {:<8}  {:>9}{}\n", row.tick, stele::to_hex(row.hash),
                      kind_of(row), row.bytes, notes.text(row)));
    if (!with_checkpoints) return;
    for (const stele::Checkpoint& checkpoint : row.checkpoints) {
        print(
            fmt::format("{:>8}  {}  :{}\n", "", stele::to_hex(checkpoint.hash), checkpoint.label));
    }
}

struct LogArguments : CommonArguments {
    std::string journal;
    RangeArguments range;
    bool marks_only = false;
    bool checkpoints = false;
    bool json = false;

    void declare(Command& command) {
        command.word("JOURNAL", journal, "The journal to read")
            .range(range)
            .flag("--marks", marks_only, "Only the ticks that have a mark")
            .flag("--checkpoints", checkpoints, "List each tick's checkpoints under it")
            .json(json)
            .help("A keyframe holds the whole world; a delta, what changed since the tick before.\n"
                  "A tick of the kind `inputs` holds only its inputs and hashes.",
                  "log run.journal --from 100", false);
    }
};

int log(const LogArguments& arguments) {
    const stele::Journal journal = read_journal(arguments.journal, arguments.limits);
    const stele::TickRange chosen = chosen_ticks(journal, arguments.range);
    const TickNotes notes(journal);
    const stele::Progress progress = progress_of("listing ticks");
    JsonList list("ticks");
    if (!arguments.json) {
        print(fmt::format("{:>8}  {:<16}  {:<8}  {:>9}  {}\n", "tick", "hash", "kind", "bytes",
                          "marks and inputs"));
    }
    const auto show_tick = [&](Tick tick) {
        const stele::Result<TickInfo> read = journal.info(tick);
        if (!read && read.error().code() == stele::ErrorCode::not_found) {
            throw Trouble(read.error().message() + ", since it was trimmed or rewound meanwhile");
        }
        const TickInfo row = must(read);
        arguments.json ? list.add(notes.value(row)) : print_row(row, notes, arguments.checkpoints);
    };
    std::vector<stele::TickRange> ranges = must(journal.ranges());
    std::uint64_t total = 0;
    std::uint64_t done = 0;
    for (stele::TickRange& range : ranges) {
        range = {std::max(range.first, chosen.first), std::min(range.end, chosen.end)};
        total += range.size();
    }
    if (arguments.marks_only) {
        std::optional<Tick> shown;
        for (const stele::TickMark& one : notes.marks()) {
            if (chosen.contains(one.tick) && std::exchange(shown, one.tick) != one.tick) {
                show_tick(one.tick);
            }
        }
        ranges.clear();
    }
    for (const stele::TickRange range : ranges) {
        for (Tick tick = range.first; tick < range.end; ++tick) {
            show_tick(tick);
            progress(++done, total);
        }
    }
    if (arguments.json) list.finish();
    return notes.status();
}

} // namespace

void declare_log_command(Grammar& grammar) {
    grammar.add("log", "List a journal's ticks, with their hashes, sizes, marks and inputs", log);
}

} // namespace cli
