#include "commands.hpp"
#include "inputs.hpp"
#include "recorded_entities.hpp"
#include "report.hpp"
#include "terminal.hpp"
#include "tick_report.hpp"

#include <fmt/format.h>

namespace cli {
namespace {

using stele::Diff;
using stele::Tick;
using stele::Value;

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
            .word("ENTITY", entity, "An id such as 12v0, a name, or the word `resources`")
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

int history(const HistoryArguments& arguments) {
    const stele::Journal journal = read_journal(arguments.journal, arguments.limits);
    stele::DiffFilter filter = arguments.filter;
    const stele::TickRange ticks = chosen_ticks(journal, arguments.range);
    filter.entities = {recorded_entity(journal, arguments.journal, arguments.entity, ticks)};
    filter.ignore_layout = true;
    filter.only = arguments.types;
    HistoryPrinter printer(arguments, filter);
    const std::uint64_t skipped =
        replay_worlds(journal, {ticks, filter, progress_of("reading ticks")},
                      [&](const stele::ReplayedTick& tick) { printer.add(tick); });
    printer.finish(!arguments.range.given(), skipped);
    return success;
}

} // namespace

void declare_history_command(Grammar& grammar) {
    grammar.add("history", "Print each tick at which an entity changed, and how", history);
}

} // namespace cli
