// The commands that go through journals.
#include "commands.hpp"
#include "console.hpp"
#include "inputs.hpp"
#include "report.hpp"
#include "terminal.hpp"

#include <stele/codec.hpp>
#include <stele/replay.hpp>
#include <stele/text.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace cli {
namespace {

using stele::Diff;
using stele::Tick;
using stele::TickInfo;
using stele::Value;

template <class Items, class Convert> Value list_of(const Items& items, const Convert& convert) {
    std::vector<Value> values;
    values.reserve(items.size());
    for (const auto& item : items) values.push_back(convert(item));
    return Value::list(std::move(values));
}

Value inputs_value(const std::vector<stele::RecordedInput>& inputs) {
    return list_of(inputs, [](const stele::RecordedInput& input) {
        return Value::object(
            {{"type", input.type}, {"value", input.value}, {"player", input.player}});
    });
}

Value changes_value(const Diff& changes) {
    return list_of(changes, [](const stele::Change& change) { return describe(change); });
}

std::string_view kind_of(const TickInfo& tick) {
    return tick.keyframe ? "keyframe" : tick.has_world ? "delta" : "inputs";
}

/// As `stele::replay`. Returns how many ticks it passed over, since they have no stored world.
std::uint64_t replay_worlds(const stele::Journal& journal, stele::ReplayOptions options,
                            const std::function<void(const stele::ReplayedTick&)>& visit) {
    std::uint64_t ticks = 0;
    std::uint64_t visited = 0;
    options.progress = [&ticks, show = options.progress](std::uint64_t done, std::uint64_t total) {
        ticks = total;
        show(done, total);
    };
    const auto count_and_visit = [&](const stele::ReplayedTick& tick) {
        ++visited;
        visit(tick);
    };
    must(stele::replay(journal, count_and_visit, options));
    return ticks - visited;
}

/// What a journal says of its ticks, apart from their worlds.
class TickNotes {
  public:
    explicit TickNotes(const stele::Journal& journal) : marks_(marks_or_complaint(journal)) {}

    [[nodiscard]] int status() const { return marks_ ? success : trouble; }
    [[nodiscard]] std::span<const stele::TickMark> marks() const {
        return marks_ ? *marks_ : std::span<const stele::TickMark>();
    }

    /// The marks, then the inputs.
    [[nodiscard]] std::string text(const TickInfo& tick) const {
        std::string out;
        for (const stele::TickMark& mark : marks_of(tick)) out += fmt::format("  @{}", mark.name);
        for (const stele::RecordedInput& input : tick.inputs) out += "  " + to_string(input);
        return out;
    }

    [[nodiscard]] Value value(const TickInfo& tick) const {
        const auto name = [](const stele::TickMark& mark) { return Value(mark.name); };
        const auto checkpoint = [](const stele::Checkpoint& one) {
            return Value::object({{"label", one.label}, {"hash", stele::to_hex(one.hash)}});
        };
        return Value::object({{"tick", tick.tick},
                              {"hash", stele::to_hex(tick.hash)},
                              {"keyframe", tick.keyframe},
                              {"bytes", tick.bytes},
                              {"inputs", inputs_value(tick.inputs)},
                              {"marks", list_of(marks_of(tick), name)},
                              {"checkpoints", list_of(tick.checkpoints, checkpoint)},
                              {"gap", tick.gap},
                              {"kind", kind_of(tick)}});
    }

  private:
    [[nodiscard]] std::span<const stele::TickMark> marks_of(const TickInfo& tick) const {
        const auto found = std::ranges::equal_range(marks(), tick.tick, {}, &stele::TickMark::tick);
        return {found.begin(), found.end()};
    }

    std::optional<std::vector<stele::TickMark>> marks_;
};

std::string gap_text(const TickInfo& tick) {
    if (tick.gap == 0) return "";
    return fmt::format("-- gap: {} not recorded\n",
                       to_string(stele::TickRange{tick.tick - tick.gap, tick.tick}));
}

/// What lies between a replayed tick and the world that its changes are from.
std::string distance_text(const TickInfo& tick) {
    if (tick.skipped == 0) return gap_text(tick);
    return fmt::format("-- {} {} without a stored world\n{}", tick.skipped,
                       tick.skipped == 1 ? "tick" : "ticks", gap_text(tick));
}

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

struct HistoryArguments : CommonArguments {
    std::string journal;
    std::string entity;
    std::vector<std::string> types;
    RangeArguments range;
    stele::DiffFilter filter;
    std::optional<std::string> color;
    bool json = false;

    void declare(Command& command) {
        command.word("JOURNAL", journal, "The journal to read")
            .word("ENTITY", entity,
                  "An id such as 12v0, a name at either end of the range, or the word `resources`")
            .words("TYPE[.FIELD]", types, "Only these, such as Health or Position.x", false)
            .range(range)
            .flag("--incoming", filter.incoming, "Also the pairs that point at it")
            .filter(filter, false)
            .json(json)
            .color(color)
            .help("If the entity is in the journal's first tick, it starts with what it had then.",
                  "history run.journal 12v0 Health.hp", false);
    }
};

class HistoryPrinter {
  public:
    HistoryPrinter(const HistoryArguments& arguments, const stele::DiffFilter& filter)
        : arguments_(arguments), filter_(filter), lived_(!filter.entities[0]) {}

    void add(const stele::ReplayedTick& replayed) {
        const auto& [tick, changes, is_start] = replayed;
        const stele::Entity entity = filter_.entities[0];
        lived_ = lived_ || changes.before().alive(entity) || changes.after().alive(entity);
        if (is_start) return start(tick.tick, stele::diff({}, changes.after(), filter_));
        if (changes.empty()) return;
        if (arguments_.json) {
            Value item = Value::object(
                {{"tick", tick.tick}, {"gap", tick.gap}, {"changes", changes_value(changes)}});
            if (tick.skipped != 0) item.set("skipped", tick.skipped);
            list().add(item);
        } else {
            print(fmt::format("{}== tick {}\n{}", distance_text(tick), tick.tick,
                              to_text(changes, style_)));
        }
    }

    void finish(bool whole_journal, std::uint64_t skipped) {
        if (!lived_ && !list_ && skipped != 0) {
            throw Trouble(
                fmt::format("{}: {} is not alive in any stored world; for the ticks between, "
                            "have the game write a full journal with stele::expand",
                            arguments_.journal, arguments_.entity));
        }
        if (!lived_ && !list_) {
            throw Trouble(fmt::format("{}: {} is not alive at any {}", arguments_.journal,
                                      arguments_.entity,
                                      whole_journal ? "tick" : "of those ticks"));
        }
        arguments_.json ? list().finish(without_world_members(skipped))
                        : print(without_world_text(skipped));
    }

  private:
    void start(Tick tick, const Diff& state) {
        if (state.empty()) return;
        if (arguments_.json) {
            start_ = Value::object({{"tick", tick}, {"changes", changes_value(state)}});
        } else {
            print(fmt::format("== at the start\n{}", to_text(state, style_)));
        }
    }

    JsonList& list() {
        if (!list_) list_.emplace("ticks", std::vector<Value::Member>{{"start", start_}});
        return *list_;
    }

    const HistoryArguments& arguments_;
    const stele::DiffFilter& filter_;
    stele::TextStyle style_ = text_style(arguments_.color);

    bool lived_;
    Value start_;
    std::optional<JsonList> list_;
};

/// An id need not be alive at either end, but a name has to be there.
std::vector<stele::Entity> history_subjects(const stele::Journal& journal,
                                            const HistoryArguments& arguments) {
    if (arguments.entity == "resources") return {stele::Entity()};
    if (const auto id = stele::Entity::parse(arguments.entity)) return {*id};
    const stele::TickRange chosen = chosen_ticks(journal, arguments.range);
    const stele::Snapshot first = must(journal.at(first_stored_tick(journal, chosen)));
    const stele::Snapshot last = must(journal.at(last_stored_tick(journal, chosen)));
    std::vector<stele::Entity> found =
        must_in(arguments.journal, find_entities(arguments.entity, {&first, &last}));
    if (found.size() == 1) return found;
    throw Trouble(fmt::format("both {} and {} are called \"{}\"; give one's id",
                              to_string(found[0]), to_string(found[1]), arguments.entity));
}

int history(const HistoryArguments& arguments) {
    const stele::Journal journal = read_journal(arguments.journal, arguments.limits);
    stele::DiffFilter filter = arguments.filter;
    filter.entities = history_subjects(journal, arguments);
    filter.ignore_layout = true;
    filter.only = arguments.types;
    HistoryPrinter printer(arguments, filter);
    const std::uint64_t skipped = replay_worlds(
        journal, {chosen_ticks(journal, arguments.range), filter, progress_of("reading ticks")},
        [&](const stele::ReplayedTick& tick) { printer.add(tick); });
    printer.finish(!arguments.range.given(), skipped);
    return success;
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
                  "world.",
                  "diverge host.journal guest.journal --ignore Camera", false);
    }
};

int diverge(const DivergeArguments& arguments) {
    const stele::Journal first = read_journal(arguments.old_journal, arguments.limits);
    const stele::Journal second = read_journal(arguments.new_journal, arguments.limits);
    const stele::Comparison found =
        must(stele::diverge(first, second,
                            {chosen_ticks(first, arguments.range, false), arguments.filter,
                             progress_of("comparing ticks")}));
    arguments.json ? print_json(comparison_value(found))
                   : print(to_text(found, text_style(arguments.color)));
    return found.mismatch ? different : found.agree() ? success : trouble;
}

} // namespace

void declare_replay_commands(Grammar& grammar) {
    grammar.add("log", "List a journal's ticks, with their hashes, sizes, marks and inputs", log);
    grammar.add("replay", "Print each tick's changes, checked against its hash", replay);
    grammar.add("history", "Print each tick at which an entity changed, and how", history);
    grammar.add("diverge", "Find the first tick at which two journals differ, and how", diverge);
}

} // namespace cli
