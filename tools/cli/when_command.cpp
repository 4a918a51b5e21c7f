#include "commands.hpp"
#include "inputs.hpp"
#include "recorded_entities.hpp"
#include "report.hpp"
#include "terminal.hpp"
#include "tick_report.hpp"

#include <stele/show.hpp>

#include <fmt/format.h>

namespace cli {
namespace {

using stele::Value;

struct WhenArguments : CommonArguments {
    std::string journal;
    std::string condition;
    std::vector<std::string> entities;
    RangeArguments range;
    bool all = false;
    bool json = false;

    void declare(Command& command) {
        command.word("JOURNAL", journal, "The journal to read")
            .word("CONDITION", condition, "As in the viewer's search, such as 'Health.hp<10'")
            .options("--entity", entities, "ENTITY", "Only for this id or name, once for each")
            .flag("--all", all, "List every stretch of ticks at which it holds")
            .range(range)
            .json(json)
            .help(
                "Prints the tick and the entities for which it holds then, and any ticks that it "
                "could not\n"
                "look at. Exits with 0 if it was found and 1 if not. The status is 2 if a tick on "
                "the way is\n"
                "damaged, or if it was not found and some ticks have no stored world.",
                "when run.journal 'Health.hp<10' --entity Goblin", false);
    }
};

std::string stretch_text(const stele::Stretch& stretch, const stele::Snapshot& world) {
    constexpr std::size_t most_listed = 20;
    const std::span entities(stretch.entities);
    std::string text = to_string(stretch.ticks) + '\n';
    for (const stele::Entity entity : entities.first(std::min(entities.size(), most_listed))) {
        text += fmt::format("  {}\n", label(world, entity));
    }
    if (entities.size() <= most_listed) return text;
    return text + fmt::format("  and {} more, which --json lists\n", entities.size() - most_listed);
}

/// The first tick and its entities, and then each stretch as it comes.
class OccurrencesJson {
  public:
    void add(const stele::Stretch& stretch) {
        const Value entities =
            list_of(stretch.entities, [](stele::Entity id) { return Value(id); });
        start(stretch.ticks.first, entities)
            .add(range_value(stretch.ticks).set("entities", entities));
    }

    void finish(const stele::Unseen& unseen) {
        start(Value(), Value::list({})).finish({{"unseen", unseen_value(unseen)}});
    }

  private:
    JsonList& start(const Value& tick, const Value& entities) {
        if (list_) return *list_;
        return list_.emplace("stretches",
                             std::vector<Value::Member>{{"tick", tick}, {"entities", entities}});
    }

    std::optional<JsonList> list_;
};

int when(const WhenArguments& arguments) {
    stele::Condition condition = must(stele::Condition::parse(arguments.condition));
    const stele::Journal journal = read_journal(arguments.journal, arguments.limits);
    stele::WhenOptions options{.ticks = chosen_ticks(journal, arguments.range),
                               .all = arguments.all};
    for (const std::string& text : arguments.entities) {
        const stele::Entity entity =
            recorded_entity(journal, arguments.journal, text, options.ticks);
        if (!entity) {
            throw Trouble("--entity takes an id or a name; a condition on resources needs none");
        }
        options.entities.push_back(entity);
    }
    OccurrencesJson json;
    options.progress = progress_of("searching ticks");
    options.visit = [&](const stele::Stretch& stretch, const stele::Snapshot& world) {
        arguments.json ? json.add(stretch) : print(stretch_text(stretch, world));
    };
    const auto [stretches, unseen] = must(stele::when(journal, std::move(condition), options));
    const bool complete = unseen.damaged.empty() && unseen.without_world.empty();
    if (stretches.empty() && complete) {
        for (const stele::Entity entity : options.entities) {
            require_life(journal, arguments.journal, entity, options.ticks);
        }
    }
    if (arguments.json) {
        json.finish(unseen);
    } else {
        if (stretches.empty()) {
            print(!unseen.empty()           ? "it holds at none of the ticks that were looked at\n"
                  : arguments.range.given() ? "it holds at none of those ticks\n"
                                            : "it never holds\n");
        }
        print(to_text(unseen));
    }
    if (stretches.empty()) return complete ? different : trouble;
    return unseen.damaged.empty() ? success : trouble;
}

} // namespace

void declare_when_command(Grammar& grammar) {
    grammar.add("when", "Find the first tick at which a condition holds, and for which entities",
                when);
}

} // namespace cli
