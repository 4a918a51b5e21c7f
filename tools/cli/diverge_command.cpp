#include "commands.hpp"
#include "git.hpp"
#include "inputs.hpp"
#include "report.hpp"
#include "terminal.hpp"
#include "tick_report.hpp"

#include <stele/text.hpp>

#include <fmt/format.h>

namespace cli {
namespace {

using stele::Value;

Value comparison_value(const stele::Comparison& found) {
    const auto label = [](const std::string& text) { return text.empty() ? Value() : Value(text); };
    const auto& mismatch = found.mismatch;
    Value inputs;
    if (found.inputs) {
        inputs = Value::object({{"tick", found.inputs->tick},
                                {"old", inputs_value(found.inputs->first)},
                                {"new", inputs_value(found.inputs->second)}});
    }
    return Value::object(
        {{"tick", mismatch ? Value(mismatch->tick) : Value()},
         {"compared", ranges_value(found.compared)},
         {"inputs", std::move(inputs)},
         {"checkpoint", mismatch ? label(mismatch->checkpoint) : Value()},
         {"agreed", mismatch ? label(mismatch->agreed) : Value()},
         {"at_checkpoint", mismatch && mismatch->at_checkpoint},
         {"may_be_earlier", mismatch && mismatch->may_be_earlier},
         {"doubt", found.doubt ? Value::object({{"tick", found.doubt->tick},
                                                {"checkpoint", label(found.doubt->checkpoint)}})
                               : Value()},
         {"healed", found.healed ? Value(*found.healed) : Value()},
         {"unjudged", ranges_value(found.unjudged)},
         {"only_old", ranges_value(found.only_first)},
         {"only_new", ranges_value(found.only_second)},
         {"changes_at", mismatch && mismatch->changes_at ? Value(*mismatch->changes_at) : Value()},
         {"changes", mismatch ? changes_value(mismatch->changes) : Value::list({})}});
}

struct DivergeArguments : CommonArguments {
    std::string old_journal;
    std::string new_journal;
    RangeArguments range;
    stele::DiffFilter filter;
    std::optional<std::string> color;
    bool json = false;

    void declare(Command& command) {
        command.word("OLD", old_journal, "A journal; --last and marks go by this one")
            .word("NEW", new_journal, "A journal of another run")
            .range(range)
            .filter(filter)
            .json(json)
            .color(color)
            .help("Compares every tick and checkpoint that both hold, and says whether the inputs "
                  "differed\n"
                  "first. Exits with 0 if the worlds never differ, 1 if they do, and 2 if the "
                  "journals have\n"
                  "no tick in common, one cannot be read, or a filter met a differing hash with no "
                  "world.\nAfter a difference, its last line is the command that opens the viewer "
                  "there.",
                  "diverge host.journal guest.journal --ignore Camera", false);
    }
};

/// One word for a shell. Bytes that are not safe on a terminal go in the quotes that take escapes.
std::string shown_word(const std::string& word) {
    if (stele::printable(word) == word) return shell_line({word});
    std::string escaped;
    for (const char byte : word) {
        const bool plain = byte >= ' ' && byte <= '~' && byte != '\'' && byte != '\\';
        escaped += plain ? std::string(1, byte)
                         : fmt::format("\\{:03o}", static_cast<unsigned char>(byte));
    }
    return "$'" + escaped + "'";
}

/// The command that opens the viewer at the same difference.
std::string serve_line(const DivergeArguments& arguments) {
    std::string line = "stele serve";
    for (const std::string& file : {arguments.old_journal, arguments.new_journal}) {
        line += ' ' + shown_word(file.starts_with('-') ? "./" + file : file);
    }
    const auto option = [&](std::string_view name, const std::optional<std::string>& value) {
        if (!value) return;
        line +=
            fmt::format(" {}{}{}", name, value->starts_with('-') ? '=' : ' ', shown_word(*value));
    };
    const stele::DiffFilter& filter = arguments.filter;
    for (const std::string& name : filter.ignore) option("--ignore", name);
    if (filter.tolerance) option("--tolerance", fmt::format("{}", *filter.tolerance));
    if (filter.ignore_layout) line += " --ignore-layout";
    option("--from", arguments.range.from);
    option("--to", arguments.range.to);
    option("--last", arguments.range.last);
    for (const std::string& setting : limit_settings(arguments.limits)) option("--limit", setting);
    return line;
}

int diverge(const DivergeArguments& arguments) {
    const stele::Journal first = read_journal(arguments.old_journal, arguments.limits);
    const stele::Journal second = read_journal(arguments.new_journal, arguments.limits);
    const stele::Comparison found =
        must(stele::diverge(first, second,
                            {chosen_ticks(first, arguments.range, false), arguments.filter,
                             progress_of("comparing ticks")}));
    arguments.json ? print_json(comparison_value(found))
                   : print(to_text(found, text_style(arguments.color)));
    if (found.mismatch && !arguments.json) {
        print(fmt::format("to see both runs there:\n{}\n", serve_line(arguments)));
    }
    return found.mismatch ? different : found.agree() ? success : trouble;
}

} // namespace

void declare_diverge_command(Grammar& grammar) {
    grammar.add("diverge", "Find the first tick at which two journals differ, and how", diverge);
}

} // namespace cli
