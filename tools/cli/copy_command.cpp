// `stele copy`: as it is, thinned to its inputs, or without its damage.
#include "commands.hpp"
#include "inputs.hpp"
#include "interrupts.hpp"
#include "journal_outputs.hpp"
#include "terminal.hpp"

#include <stele/replay.hpp>
#include <stele/salvage.hpp>
#include <stele/text.hpp>

#include <fmt/format.h>

namespace cli {
namespace {

struct CopyArguments : CommonArguments {
    std::string journal;
    std::string output;
    RangeArguments range;
    bool salvage = false;
    bool inputs_only = false;
    std::optional<std::string> keyframe_every;
    bool json = false;

    void declare(Command& command) {
        command.word("JOURNAL", journal, "The journal to read; it may still be recording")
            .output(output, "The new journal, which must not exist yet")
            .range(range)
            .flag("--salvage", salvage, "Leave out what is damaged, and list it")
            .flag("--inputs-only", inputs_only, "Keep inputs and hashes, and only some worlds")
            .option("--keyframe-every", keyframe_every, "N",
                    "With --inputs-only, the most ticks from one world to the next")
            .either("--salvage", "--inputs-only")
            .json(json)
            .help("The copy is one plain file, and its ticks keep their numbers and marks. "
                  "--salvage exits with 2 if it found damage, although it has written the copy.",
                  "copy run.journal --from 4000 --to 'door sticks' -o bug.journal", false);
    }
};

std::uint64_t keyframe_spacing(const CopyArguments& arguments) {
    if (!arguments.keyframe_every) return stele::ThinOptions().keyframe_every;
    if (!arguments.inputs_only) throw Trouble("--keyframe-every needs --inputs-only");
    const std::optional<std::uint64_t> count = parse_number(*arguments.keyframe_every);
    if (count && *count != 0) return *count;
    throw Trouble(fmt::format("--keyframe-every takes a number from 1 up, not \"{}\"",
                              *arguments.keyframe_every));
}

stele::Value salvage_value(const stele::SalvageReport& report) {
    const auto ticks_of = [](std::span<const stele::Damage> found) {
        std::vector<stele::Value> items;
        for (const stele::Damage& damage : found) {
            if (damage.ticks.empty()) continue;
            items.emplace_back(range_value(damage.ticks)).set("cause", damage.cause.message());
        }
        return stele::Value::list(std::move(items));
    };
    std::vector<stele::Value> faults;
    for (const stele::Damage& damage : report.lost) {
        if (damage.ticks.empty()) faults.emplace_back(damage.cause.message());
    }
    return stele::Value::object({{"saved", ranges_value(report.saved)},
                                 {"lost", ticks_of(report.lost)},
                                 {"lost_checkpoints", ticks_of(report.lost_checkpoints)},
                                 {"faults", stele::Value::list(std::move(faults))}});
}

std::string salvage_text(const stele::SalvageReport& report) {
    std::string text = fmt::format("saved {}\n", stele::to_string(report.saved));
    const auto add = [&](std::string_view lead, const stele::Damage& damage) {
        if (!damage.ticks.empty()) text += fmt::format("{} {}: ", lead, to_string(damage.ticks));
        text += stele::printable(damage.cause.message()) + '\n';
    };
    for (const stele::Damage& damage : report.lost) add("lost", damage);
    for (const stele::Damage& damage : report.lost_checkpoints) {
        add("lost the checkpoints of", damage);
    }
    return text;
}

int copy(const CopyArguments& arguments) {
    require_file(arguments.output);
    const std::uint64_t spacing = keyframe_spacing(arguments);
    // Salvage lists a flaw in the file, and a copy of all of it fails with that.
    const stele::Journal journal = (arguments.salvage || !arguments.range.given()
                                        ? read_journal_quietly
                                        : read_journal)(arguments.journal, arguments.limits);
    const stele::TickRange ticks = chosen_ticks(journal, arguments.range);
    const std::filesystem::path to = stele::utf8_path(arguments.output);
    const DeferredInterrupts deferred;
    const stele::Progress progress = progress_of("copying ticks");
    if (arguments.salvage) {
        const stele::SalvageReport report = must(stele::salvage(journal, to, ticks, progress));
        arguments.json ? print_json(salvage_value(report)) : print(salvage_text(report));
        return report.found_damage() ? trouble : success;
    }
    must(arguments.inputs_only ? stele::thin(journal, to, {ticks, spacing, progress})
                               : journal.copy(ticks, to, progress));
    report_ticks("copied", must(read_journal(arguments.output, arguments.limits).ticks()),
                 arguments.json);
    return marks_or_complaint(journal) ? success : trouble;
}

} // namespace

void declare_copy_command(Grammar& grammar) {
    grammar.add("copy", "Write some ticks of a journal as a new one", copy);
}

} // namespace cli
